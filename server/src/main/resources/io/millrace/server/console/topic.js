// The form that describes the topic of a new job.

import {ApiError} from './api.js';
import {createElement, setChildren} from './dom.js';

/** Creates the form, which calls `handleSubmit` when its fields are valid. */
export function createTopicForm(handleSubmit) {
  const knownBrokers = createElement('datalist', {id: 'known-brokers'});
  const root = createElement('form', {autocomplete: 'off', onsubmit: event => {
    event.preventDefault();
    handleSubmit();
  }},
  createElement('div', {className: 'fields'},
    createInput('Brokers', 'source:bootstrap.servers', {required: true, placeholder: 'host:9092'}),
    createInput('Topic', 'topic', {required: true}),
    createInput('Table', 'table', {placeholder: 'Default: from the topic'}),
    createSelect('Format', 'formatType', 'Detect', ['CSV', 'JSON', 'Avro', 'Protobuf']),
    createInput('Schema registry URL', 'format:schema_registry_url', {placeholder: 'For Avro, Protobuf or JSON Schema'}),
    createElement('label', {className: 'checkbox'},
      createElement('input', {type: 'checkbox', name: 'flattensObjects'}), 'Flatten nested objects')),
  createFieldGroup('Authentication',
    createSelect('Security protocol', 'source:security.protocol', 'PLAINTEXT', ['SSL', 'SASL_SSL', 'SASL_PLAINTEXT']),
    createSelect('SASL mechanism', 'source:sasl.mechanism', 'None', ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']),
    createInput('Kafka user', 'source:sasl.username'),
    createInput('Kafka password', 'source:sasl.password', {type: 'password', autocomplete: 'new-password'}),
    createInput('Registry user', 'format:schema_registry_user'),
    createInput('Registry password', 'format:schema_registry_password', {type: 'password', autocomplete: 'new-password'})),
  createFieldGroup('More options',
    createInput('Schema of the table', 'schema'),
    createInput('Schema file on the server', 'format:schema_file', {placeholder: '.avsc, .proto or descriptor set'}),
    createInput('Protobuf message type', 'format:message_type'),
    createOptionsField('Kafka options', 'source', 'kafka_offsets=OFFSET_END'),
    createOptionsField('Format options', 'format', 'TIMESTAMP_FORMAT=epoch_millis')),
  knownBrokers,
  createElement('div', {className: 'actions'}, createElement('button', {}, 'Infer statements')));
  root.elements['source:bootstrap.servers'].setAttribute('list', knownBrokers.id);

  /** Returns the options of the fields whose names start with `prefix`, and of the text area with that name. */
  function readOptions(prefix) {
    const entries = [...root.elements]
      .filter(field => field.name.startsWith(`${prefix}:`) && field.value !== '')
      .map(field => [field.name.slice(prefix.length + 1), field.type === 'password' ? field.value : field.value.trim()]);
    return Object.fromEntries([...entries, ...parseOptionLines(root.elements[prefix])]);
  }

  return {
    root,
    /** Returns the request for the endpoint `infer`. */
    readRequest: () => ({
      ...Object.fromEntries(['topic', 'schema', 'table', 'formatType'].map(name => [name, root.elements[name].value.trim()])),
      flattensObjects: root.elements.flattensObjects.checked,
      sourceOptions: readOptions('source'),
      formatOptions: readOptions('format'),
    }),
    suggestBrokers: brokers => setChildren(knownBrokers, [...new Set(brokers)].filter(Boolean).map(value => createElement('option', {value}))),
  };
}

function parseOptionLines(field) {
  return field.value.split('\n').flatMap((line, i) => {
    const match = /^\s*([^=\s]+)\s*=\s*(.*?)\s*$/.exec(line);
    if (!match && line.trim()) throw new ApiError({reason: `Line ${i + 1} of ${field.labels[0].innerText} must have the form key=value.`});
    return match ? [[match[1], match[2]]] : [];
  });
}

const createField = (label, control) => createElement('label', {}, createElement('span', {}, label), control);

const createInput = (label, name, properties) =>
  createField(label, createElement('input', {name, spellcheck: false, autocapitalize: 'off', ...properties}));

const createSelect = (label, name, defaultLabel, values) => createField(label, createElement('select', {name},
  createElement('option', {value: ''}, defaultLabel), ...values.map(value => createElement('option', {}, value))));

const createOptionsField = (label, name, placeholder) =>
  createField(label, createElement('textarea', {name, placeholder, rows: 3, spellcheck: false, autocapitalize: 'off'}));

const createFieldGroup = (title, ...fields) =>
  createElement('details', {}, createElement('summary', {}, title), createElement('div', {className: 'fields'}, ...fields));

server.address: 127.0.0.1

spring:
  datasource.url: jdbc:postgresql://localhost:5432/shop
  sql.init.mode: always

management:
  endpoints.web.exposure.include: health, metrics
  endpoint.health.show-details: always

millrace:
  jobs:
    load_orders:
      table: orders
      columns: [id, amount, email]
      computed-columns:
        - domain = email_domain(email)
      where: amount > 0
      properties:
        max_error_number: 100
      source:
        type: kafka
        options:
          bootstrap.servers: ${shop.brokers:localhost:9092}
          kafka_topic: ${shop.topic:orders}
          kafka_offsets: OFFSET_BEGINNING
      format:
        type: json

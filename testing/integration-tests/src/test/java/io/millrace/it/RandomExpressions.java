package io.millrace.it;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Generates expressions over the text fields `i`, `d`, `s`, `u`, `t` and `j` that are valid for every row.
///
/// A template has a type code in braces for each operand: `I` for an integer, `N` a number, `S` a string, `B` a boolean
/// and `T` a timestamp. The templates avoid two deviations of MariaDB: a remainder can be a negative zero that is not
/// equal to zero, and `replace` ignores a NULL replacement if there is no match.
final class RandomExpressions {
    private static final Map<Character, List<String>> TEMPLATES = Map.of(
            'I', splitTemplates("""
                    CAST(i AS SIGNED) ; 0 ; 1 ; 2 ; 3 ; (-2) ; length({S}) ; char_length({S}) ; instr({S}, {S}) ; ({I} + {I}) ; ({I} - {I})
                    ; ({I} * {I}) ; ({I} DIV {I}) ; ({I} % {I}) ; mod({I}, {I}) ; (- {I}) ; year({T}) ; quarter({T}) ; month({T})
                    ; day({T}) ; hour({T}) ; minute({T}) ; second({T}) ; datediff({T}, {T}) ; if({B}, {I}, {I}) ; ifnull({I}, {I})
                    ; nullif({I}, {I}) ; CAST({N} AS SIGNED) ; ({B} + 0) ; greatest({I}, {I})"""),
            'N', splitTemplates("""
                    CAST(d AS DECIMAL(9,3)) ; 0.5 ; 12.345 ; {I} ; ({N} + {N}) ; ({N} - {N}) ; ({N} * {N}) ; round({N} / {N}, 6)
                    ; ({N} % {N} + 1) ; round({N}) ; round({N}, 2) ; round({N}, -1) ; truncate({N}, 1) ; floor({N}) ; ceil({N}) ; abs({N})
                    ; coalesce({N}, {N}, {N}) ; least({N}, {N}) ; CAST({N} AS DECIMAL(40,1)) ; unix_timestamp({T})
                    ; CASE WHEN {B} THEN {N} WHEN {B} THEN {N} END"""),
            'S', splitTemplates("""
                    s ; u ; 'a' ; ',' ; 'É' ; concat({S}, {S}) ; concat({S}, {I}) ; concat_ws({S}, {S}, {S}) ; substr({S}, {I})
                    ; substring({S}, {I}, {I}) ; left({S}, {I}) ; right({S}, {I}) ; substring_index({S}, {S}, {I})
                    ; replace({S}, {S}, ifnull({S}, 'x')) ; trim({S}) ; ltrim({S}) ; rtrim({S}) ; lower({S}) ; upper({S})
                    ; lpad({S}, {I} % 9, 'xé') ; rpad({S}, {I} % 9, 'xé') ; concat(md5({S}), '') ; regexp_replace({S}, '([ab]),', '<\\\\1>')
                    ; date_format({T}, '%Y %y %m %c %M %b %d %e %j %W %a %x%v') ; date_format({T}, '%H %k %h %l %i %s %f %p %T %r %%')
                    ; concat(date({T}), '') ; CAST(json_unquote(json_extract(j, '$.a[1]')) AS CHAR) ; json_extract(j, '$.b')
                    ; CASE {I} WHEN 1 THEN {S} WHEN {I} THEN {S} ELSE {S} END ; nullif({S}, {S}) ; ifnull({S}, {S})"""),
            'B', splitTemplates("""
                    (i IS NULL) ; (s = u) ; ({N} = {N}) ; ({N} < {N}) ; ({I} <=> {I}) ; ({S} >= {S}) ; ({S} <> {S}) ; ({T} <= {T})
                    ; ({B} AND {B}) ; ({B} OR {B}) ; (NOT {B}) ; ({I} IN ({I}, {I})) ; ({S} NOT IN ('a', {S}))
                    ; ({N} BETWEEN {N} AND {N}) ; ({S} LIKE '%a_%') ; ({S} REGEXP '^[a-c]+,|É$') ; ({N} IS NOT NULL) ; ({B} IS NOT TRUE)"""),
            'T', splitTemplates("""
                    CAST(t AS DATETIME(6)) ; from_unixtime(1700000000.25 + {I} % 999) ; date_add({T}, INTERVAL {I} % 99 DAY)
                    ; date_sub({T}, INTERVAL {I} % 9 MONTH) ; ({T} + INTERVAL {I} % 999 HOUR) ; ({T} - INTERVAL 1 QUARTER)
                    ; convert_tz({T}, '+08:00', '-03:30') ; CAST(date({T}) AS DATETIME) ; coalesce({T}, {T})
                    ; str_to_date(date_format({T}, '%d/%m/%Y %H.%i'), '%d/%m/%Y %H.%i')
                    ; str_to_date(date_format({T}, '%a, %e %b %y  %r.%f'), '%a, %e %b %y %r.%f')
                    ; str_to_date(date_format({T}, '%Y%m%dT%H%i%s.%fZ'), '%Y%m%dT%H%i%s')"""));

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w)}");

    private final Random random;

    RandomExpressions(Random random) {
        this.random = random;
    }

    String generateExpression(char typeCode, int depth) {
        List<String> choices = TEMPLATES.get(typeCode).stream()
                .filter(template -> depth > 0 || !template.contains("{"))
                .toList();
        return PLACEHOLDER
                .matcher(choices.get(random.nextInt(choices.size())))
                .replaceAll(placeholder -> Matcher.quoteReplacement(
                        generateExpression(placeholder.group(1).charAt(0), random.nextInt(depth))));
    }

    private static List<String> splitTemplates(String list) {
        return Stream.of(list.split(";", -1)).map(String::strip).toList();
    }
}

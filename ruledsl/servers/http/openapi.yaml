openapi: 3.1.0
info:
  title: ruledsl
  description: Labels, tags, topics and slots from one rule file. The server keeps no dialogue state.
  version: filled in by the server
paths:
  /classify:
    post:
      operationId: classify
      summary: Answer for one utterance, or for the last turn of a dialogue.
      parameters: [$ref: "#/components/parameters/trace"]
      requestBody: {$ref: "#/components/requestBodies/utterances"}
      responses:
        "200":
          description: The record of the last turn.
          content: {application/json: {schema: {$ref: "#/components/schemas/Record"}}}
        4XX: {$ref: "#/components/responses/refused"}
  /segment:
    post:
      operationId: segment
      summary: Cut a dialogue into topics.
      parameters: [$ref: "#/components/parameters/trace"]
      requestBody: {$ref: "#/components/requestBodies/utterances"}
      responses:
        "200":
          description: A record for each turn.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Record"}}}
        4XX: {$ref: "#/components/responses/refused"}
  /model/parse:
    post:
      operationId: parse
      summary: Answer for one utterance in Rasa's NLU protocol.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}
      responses:
        "200":
          description: The label as an intent, and the slots as entities.
          content: {application/json: {schema: {$ref: "#/components/schemas/ParseResult"}}}
        4XX: {$ref: "#/components/responses/refused"}
  /health:
    get:
      operationId: health
      summary: Say which version of the rules is running.
      responses:
        "200":
          description: The server is answering, even if it has refused an edit.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
components:
  parameters:
    trace:
      name: trace
      in: query
      description: Add the fields of `ruledsl run --trace`.
      schema: {type: boolean, default: false}
  requestBodies:
    utterances:
      required: true
      content:
        application/json:
          schema:
            anyOf: [$ref: "#/components/schemas/Turn", $ref: "#/components/schemas/Dialogue"]
  responses:
    refused:
      description: The request was refused. 400 is bad JSON, 413 too large, 422 any other fault.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Turn:
      type: object
      description: Any other key is a field for `(field …)` clauses, and comes back in the record.
      required: [text]
      properties:
        text: {type: string, maxLength: 16000}
        speaker: {type: [string, number, "null"]}
        now:
          type: [string, "null"]
          description: When it was said. The default is the server's clock.
          examples: ["2024-04-01 14:30"]
    Dialogue:
      type: object
      description: Any other key, such as `now`, holds for each turn that does not have it.
      required: [turns]
      properties:
        turns:
          type: array
          minItems: 1
          maxItems: 2000
          items:
            anyOf:
              - type: string
              - $ref: "#/components/schemas/Turn"
              - description: The speaker, and then the text.
                type: array
                items: {type: string}
                minItems: 2
                maxItems: 2
    Record:
      type: object
      description: The turn's own keys, and then those of these that the rule file can give.
      required: [text, predicted, rule]
      properties:
        text: {type: string}
        predicted:
          type: [string, boolean, "null"]
          description: The label. From /segment, whether a segment starts here.
        rule: {type: [string, "null"]}
        segment: {type: integer, minimum: 1}
        probability: {type: [number, "null"], minimum: 0, maximum: 1}
        tags: {type: array, items: {type: string}}
        topic: {type: [string, "null"]}
        slots: {type: array, items: {$ref: "#/components/schemas/Slot"}}
    Slot:
      type: object
      description: Offsets count Unicode code points, not UTF-16 units.
      required: [name, start, end, text, value]
      properties:
        name: {type: string}
        start: {type: integer}
        end: {type: integer}
        text: {type: string}
        value: {type: [string, number, "null"]}
    ParseResult:
      type: object
      required: [text, intent, entities, intent_ranking]
      properties:
        text: {type: string}
        intent: {$ref: "#/components/schemas/Intent"}
        intent_ranking: {type: array, items: {$ref: "#/components/schemas/Intent"}}
        entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
    Intent:
      type: object
      required: [name, confidence]
      properties:
        name: {type: string}
        confidence: {type: number}
    Entity:
      type: object
      required: [entity, start, end, value]
      properties:
        entity: {type: string}
        start: {type: integer}
        end: {type: integer}
        value: {type: string}
        confidence: {type: number}
        extractor: {type: string}
        additional_info: {type: object}
    Health:
      type: object
      required: [status, ruledsl, rules, version, loaded_at, refused]
      properties:
        status: {const: ok}
        ruledsl: {type: string}
        rules: {type: string}
        version: {type: string, description: A digest of the rule file and the files that it uses.}
        loaded_at: {type: string, format: date-time}
        refused:
          type: [object, "null"]
          description: Why the files, as they are now, are not the ones running.
          required: [refused_at, errors]
          properties:
            refused_at: {type: string, format: date-time}
            errors: {type: array, items: {type: string}}
    Error:
      type: object
      required: [version, status, reason, message, code]
      properties:
        version: {type: string}
        status: {const: failure}
        reason: {type: string}
        message: {type: string}
        code: {type: integer}

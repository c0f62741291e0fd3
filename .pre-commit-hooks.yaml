- id: ruledsl-fmt
  name: ruledsl fmt
  description: Rewrite rule files in the canonical layout.
  entry: ruledsl fmt
  language: python
  files: \.rules$
- id: ruledsl-check
  name: ruledsl check
  description: Find errors, and rules that can never fire.
  entry: ruledsl check
  language: python
  files: \.rules$
- id: ruledsl-test
  name: ruledsl test
  description: Run the tests written in rule files.
  entry: ruledsl test
  language: python
  files: \.rules$

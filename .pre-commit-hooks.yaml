- id: ruledsl-fmt
  name: ruledsl fmt
  description: Rewrite rule files in the canonical layout.
  entry: ruledsl fmt
  language: python
  files: \.rules$

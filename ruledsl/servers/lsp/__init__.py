"""The language server, which `ruledsl lsp` starts."""

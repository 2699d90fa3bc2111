version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      locale: UK
      # Comments only: keys such as "optimizer" are spelt as the literature and other tools spell them.
      mode: restricted
      ignore-rules: [optimizer]
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: receiver-naming

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

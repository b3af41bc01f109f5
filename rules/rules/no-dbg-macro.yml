id: no-dbg-macro
language: rust
severity: error
message: "`dbg!` was left in the code"
note: Remove it, or log through `tracing` or `log`.
metadata:
  why: It prints to stderr in release builds too.
rule:
  any:
    - kind: macro_invocation
      has:
        field: macro
        regex: ^((::)?std::)?dbg$
    # Inside another macro's arguments, the parser sees only tokens.
    - kind: identifier
      regex: ^dbg$
      inside:
        kind: token_tree
      precedes:
        regex: ^!$
        precedes:
          kind: token_tree
      not:
        any:
          - follows:
              regex: ^(::|\$)$
          # A macro's own definition, or one that only quotes its tokens.
          - inside:
              stopBy: end
              any:
                - kind: macro_definition
                - kind: macro_invocation
                  has:
                    field: macro
                    regex: (stringify|quote|quote_spanned)$

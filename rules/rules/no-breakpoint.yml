id: no-breakpoint
language: python
severity: error
message: A breakpoint was left in the code
note: Remove it.
metadata:
  why: It waits for someone at a terminal, so a server or a CI job hangs there.
rule:
  any:
    - pattern: breakpoint()
      not:
        # The module has a `breakpoint` of its own.
        inside:
          stopBy: end
          kind: module
          has:
            any:
              - kind: function_definition
                has:
                  field: name
                  regex: ^breakpoint$
              - kind: import_from_statement
                has:
                  kind: dotted_name
                  regex: ^breakpoint$
    - pattern: $DEBUGGER.set_trace($$$)
constraints:
  DEBUGGER:
    regex: ^(i?pdb|pudb|__import__\(.i?pdb.\))$

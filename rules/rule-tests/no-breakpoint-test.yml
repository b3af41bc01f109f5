id: no-breakpoint
valid:
  - 'debugger.breakpoint()'
  - 'note = "breakpoint()"'
  - '# pdb.set_trace()'
  - 'tracer.set_trace()'
  - |
    def breakpoint():
        return 640
    width = breakpoint()
  - |
    from layout import breakpoint
    width = breakpoint()
invalid:
  - 'breakpoint()'
  - |
    def f():
        breakpoint()
  - 'import pdb; pdb.set_trace()'
  - 'ipdb.set_trace(context=5)'
  - '__import__("pdb").set_trace()'

id: no-dbg-macro
valid:
  - 'fn f() { debug!("x"); }'
  - 'fn f() { let s = "dbg!(x)"; }'
  - '// dbg!(x);'
  - 'fn f(dbg: bool) { assert!(dbg != (true)); }'
  - 'fn f() { my::dbg!(x); }'
  - 'fn f() { stringify!(dbg!(x)); }'
  - 'macro_rules! trace { ($x:expr) => { f(dbg!($x)) }; }'
invalid:
  - 'fn f() { dbg!(x); }'
  - 'fn f() { dbg!(); }'
  - 'fn f() { let y = std::dbg!(x, z) + 1; }'
  - 'fn f() { assert_eq!(dbg!(x), 1); }'

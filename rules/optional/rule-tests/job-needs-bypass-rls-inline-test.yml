id: job-needs-bypass-rls-inline
valid:
  - 'mod jobs { async fn f() { let mut tx = pool.begin().await?; db::bypass_rls(&mut tx).await?; } }'
  - 'mod jobs { async fn f() { let mut tx = pool.begin().await?; tx.bypass_rls().await?; } }'
  - 'mod web { async fn f() { let tx = pool.begin().await?; } }'
  - 'mod jobs_api { async fn f() { let tx = pool.begin().await?; } }'
  - 'mod jobs; async fn f() { let tx = pool.begin().await?; }'
invalid:
  - 'mod jobs { async fn f() { let tx = pool.begin().await?; } }'
  - 'pub mod scheduler { mod nightly { async fn f() { let tx = pool.begin().await?; } } }'
  - 'mod executor { impl Job { async fn run(&self) { let tx = self.pool.begin().await?; } } }'

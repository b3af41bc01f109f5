id: job-needs-bypass-rls
valid:
  - |
    async fn expire(pool: &PgPool) -> Result<()> {
        let mut tx = pool.begin().await?;
        bypass_rls(&mut tx).await?;
        tx.commit().await
    }
  - 'async fn f() { let mut tx = pool.begin().await?; crate::db::bypass_rls(&mut tx).await?; }'
  - 'async fn f() { let mut tx = pool.begin().await?; db::bypass_rls::<Pg>(&mut tx).await?; }'
  - 'async fn f() { let mut tx = pool.begin().await?; tx.bypass_rls().await?; }'
  - 'impl Job { fn run(&self) { let tx = self.pool.begin(); Self::bypass_rls(&tx); } }'
  - 'async fn f() { let mut tx = pool.begin().await?; try_join!(bypass_rls(&mut tx), g())?; }'
  - 'fn f() { fn g() { let tx = pool.begin(); bypass_rls(&tx); } }'
  - 'async fn f(tx: &mut Transaction) { expire(tx).await; }'
  - 'fn f() { span.begin(now); let at = range.begin; log("pool.begin()"); }'
invalid:
  - |
    async fn expire(pool: &PgPool) -> Result<()> {
        let mut tx = pool.begin().await?;
        tx.commit().await
    }
  - |
    impl Job {
        async fn run(&self) -> Result<()> {
            let tx = self
                .pool
                .begin()
                .await?;
            // bypass_rls(&mut tx).await?;
            tx.commit().await
        }
    }
  - 'mod nightly { fn f() { let tx = pool.begin(); } }'
  - 'fn f() { spawn(async move { let tx = pool.begin().await?; }); }'
  - 'fn f() { let tx = pool.begin(); never_bypass_rls(&tx); log("bypass_rls(tx)"); }'
  - 'fn f() { use crate::db::bypass_rls; let tx = pool.begin(); }'
  - 'fn f() { let tx = pool.begin(); fn g() { bypass_rls(&other); } }'

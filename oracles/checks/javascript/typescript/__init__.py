"""TypeScript's compiler: which projects a change reaches, what they need built, and the run."""

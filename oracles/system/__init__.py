"""The operating system: processes, threads, locks, safe writes and finding tools."""

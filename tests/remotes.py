"""A bare repository beside the sandbox's, to push to."""


def add_remote(box):
    """Publishes `main`, and gives git the identity that an agent's commits need."""
    remote = box.folder / "remote.git"
    box.git("config", "user.name", "Agent")
    box.git("config", "user.email", "agent@example.com")
    box.git("init", "--quiet", "--bare", remote)
    box.git("remote", "add", "origin", remote)
    box.git("push", "--quiet", "--set-upstream", "origin", "main")
    return remote

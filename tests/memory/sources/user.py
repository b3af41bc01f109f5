"""A user who configures sources, syncs them and looks at the result."""

import json
import sqlite3
from contextlib import closing


class User:
    def __init__(self, box):
        self.box, self.config = box, '[memory]\nmodel = "off"\n'

    def connect(self, service, name="tickets", **keys):
        variable = f"{name.upper()}_TOKEN"
        table = {"service": service.service, "url": service.url, "scope": [service.scope]}
        table |= {"token_env": variable, **keys}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value]
        self.config += "".join([f"[source.{name}]\n", *lines])
        self.box.personal(self.config)
        self.box.env[variable] = service.token
        return service

    def sync(self, *args, status=0, **env):
        ended = self.box.oracles("memory", "sync", *args, env=env)
        assert ended.returncode == status, ended.stdout + ended.stderr
        return ended.stdout + ended.stderr

    def failure(self, **env):
        return self.sync(status=2, **env)

    def files(self):
        return sorted((self.box.home / ".cache/oracles/sources").glob("*/*/*.md"))

    def text(self):
        return "".join(file.read_text() for file in self.files())

    def hits(self, query):
        ended = self.box.oracles("memory", "search", query, "--format=json", check=True)
        return json.loads(ended.stdout)["hits"]

    def statuses(self):
        ended = self.box.oracles("memory", "stats", "--format=json", check=True)
        return json.loads(ended.stdout)["sources"]

    def let_a_day_pass(self):
        (file,) = self.files()[0].parent.glob(".records-*.sqlite")
        earlier = "json_set(fields, '$.listed_at', json_extract(fields, '$.listed_at') - 86400)"
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(f"UPDATE bookmarks SET fields = {earlier}")

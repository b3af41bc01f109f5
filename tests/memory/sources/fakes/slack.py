"""A stand-in for Slack. An item is a thread, and its comments are the replies."""

from tests.memory.sources.fakes.service import Answer, FakeService


class Slack(FakeService):
    service, scope = "slack", "#payments"
    may_read_users = True

    def answer(self, call):
        method, query = call.path.removeprefix("/api/"), call.query
        if not self.is_signed_in(call):
            return _error("invalid_auth")
        if method == "auth.test":
            return Answer({"ok": True, "url": "https://shop.example.com/"})
        if method == "users.info":
            user = {"id": query["user"], "name": "ana"}
            return (
                Answer({"ok": True, "user": user})
                if self.may_read_users
                else _error("missing_scope")
            )
        if method == "conversations.list":
            channels = [{"id": "C01", "name": "general"}, {"id": "C02", "name": "payments"}]
            return self._list("channels", channels, query)
        if query["channel"] != "C02":
            return _error("channel_not_found")
        threads = {_ts(post): post for post in self.visible.values()}
        if method == "conversations.history":
            if query.get("oldest") == "0.000000":
                return _error("invalid_ts_oldest")
            # Neither an edit nor a reply brings an old thread back.
            recent = [ts for ts in threads if float(ts) > float(query.get("oldest", 0))]
            rows = [self._message(threads[ts]) for ts in sorted(recent, reverse=True)]
            return self._list("messages", rows, query)
        if not (thread := threads.get(query["ts"])):
            return _error("thread_not_found")
        rows = [self._message(post) for post in (thread, *thread.comments.values())]
        return self._list("messages", [row | {"thread_ts": query["ts"]} for row in rows], query)

    def _list(self, key, rows, query):
        rows, end = self.page(rows, query.get("cursor", 0), query["limit"])
        return Answer({"ok": True, key: rows, "response_metadata": {"next_cursor": str(end or "")}})

    def _message(self, post):
        text = f"{post.title}\n{post.body}".strip()
        row = {"type": "message", "user": "U01", "ts": _ts(post), "text": text}
        if post.comments:
            latest = _ts(list(post.comments.values())[-1])
            row |= {
                "thread_ts": row["ts"],
                "reply_count": len(post.comments),
                "latest_reply": latest,
            }
        return row | post.extra


def _ts(post):
    # The last zero would be lost in a float.
    return f"{int(post.created)}.{post.id % 100_000:05}0"


def _error(name):
    return Answer({"ok": False, "error": name})

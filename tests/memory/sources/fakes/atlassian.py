"""Stand-ins for Jira and Confluence, each as Cloud and as Data Center."""

import html
import re
from datetime import datetime, timedelta, timezone
from urllib.parse import urlencode

from tests.memory.sources.fakes.service import NOT_FOUND, TOKEN, Answer, FakeService, iso

SITE = "https://shop.example.com"
_ZONE = timezone(timedelta(hours=-8))
# A quoted date would be read in the account's zone, so this takes only milliseconds.
_JQL = re.compile(r'project = "SHOP"(?: AND updated >= (\d+))? ORDER BY updated (ASC|DESC)')


class JiraDataCenter(FakeService):
    service, scope = "jira", "SHOP"
    prefix, api = "/jira", "/rest/api/2"
    page_size = 50
    inline_comments = 2

    def __init__(self):
        super().__init__()
        self.moved, self.unindexed = {}, set()

    def on_comment(self, item, at):
        item.updated = at

    def answer(self, call):
        if not call.path.startswith(self.prefix + self.api):
            return NOT_FOUND
        path = call.path.removeprefix(self.prefix + self.api)
        if not self.is_signed_in(call):
            if path == "/myself":
                return Answer({}, 401)
            failed = {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}
            return Answer({"issues": [], "startAt": 0, "total": 0}, headers=failed)
        if path == "/myself":
            return Answer({"displayName": "Ana"})
        if path == "/serverInfo":
            return Answer({"baseUrl": SITE})
        if path.startswith("/search"):
            jql = _JQL.fullmatch(call.query["jql"])
            return self.search(path, call.query, self._matches(jql)) if jql else Answer({}, 400)
        route = re.fullmatch(r"/issue/(?:SHOP-|10)(\d+)(/comment)?", path)
        post = route and self.visible.get(int(route[1]))
        if not post:
            return NOT_FOUND
        if route[2]:
            return Answer(self._comments(post, call.query.get("startAt", 0), self.page_size))
        return Answer(self.issue(post, call.query))

    def search(self, path, query, posts):
        if path != "/search":
            return NOT_FOUND
        start = int(query.get("startAt", 0))
        rows, _ = self.page(posts, start, query["maxResults"])
        issues = [self.issue(post, query) for post in rows]
        return Answer({"startAt": start, "total": len(posts), "issues": issues})

    def issue(self, post, query):
        fields = {
            "summary": post.title,
            "description": self.markup(post.body) if post.body else None,
            "status": {"name": "Closed" if post.is_closed else "Open"},
            "resolution": {"name": "Fixed"} if post.is_closed else None,
            "updated": _date(post.updated),
            "comment": self._comments(post, 0, self.inline_comments),
            **post.extra,
        }
        wanted = query.get("fields", "id").split(",")
        row = {"id": f"10{post.id}", "key": self.moved.get(post.id, f"SHOP-{post.id}")}
        return row | {"fields": {name: fields[name] for name in wanted if name != "id"}}

    def markup(self, text):
        return text

    def _matches(self, jql):
        hidden, since = self.unindexed | set(self.moved), int(jql[1] or 0) / 1000
        posts = [p for p in self.visible.values() if p.updated >= since and p.id not in hidden]
        return sorted(posts, key=lambda post: post.updated, reverse=jql[2] == "DESC")

    def _comments(self, item, start, size):
        posts, _ = self.page(list(item.comments.values()), start, size)
        rows = [
            {"author": {"displayName": "Ana"}, "created": _date(post.created)}
            | {"body": self.markup(post.body), **post.extra}
            for post in posts
        ]
        return {"comments": rows, "startAt": int(start), "total": len(item.comments)}


class JiraCloud(JiraDataCenter):
    """It stands at the gateway for scoped tokens."""

    prefix, api = "/ex/jira/cloud-id", "/rest/api/3"
    token = f"ana@example.com:{TOKEN}"
    token_series = "a"

    def search(self, path, query, posts):
        if path != "/search/jql":
            return Answer({"errorMessages": ["The requested API has been removed."]}, 410)
        series, start = query.get("nextPageToken", f"{self.token_series}-0").split("-")
        if series != self.token_series:
            return Answer({"errorMessages": ["The page token has expired."]}, 400)
        if query.get("fields", "id") == "id":
            return Answer({"issues": [{"id": f"10{post.id}"} for post in posts], "isLast": True})
        rows, end = self.page(posts, start, query["maxResults"])
        following = {"nextPageToken": f"{series}-{end}"} if end else {}
        issues = [self.issue(post, query) for post in rows]
        return Answer({"issues": issues, "isLast": not end, **following})

    def markup(self, text):
        paragraph = {"type": "paragraph", "content": [{"type": "text", "text": text}]}
        return {"type": "doc", "version": 1, "content": [paragraph]}


class ConfluenceDataCenter(FakeService):
    service, scope = "confluence", "ENG"
    prefix, context = "/confluence", ""
    site = f"{SITE}/confluence"

    def answer(self, call):
        if not call.path.startswith(self.prefix + self.context):
            return NOT_FOUND
        path = call.path.removeprefix(self.prefix + self.context)
        is_known = self.is_signed_in(call)
        if path == "/rest/api/user/current":
            return Answer({"type": "known" if is_known else "anonymous"})
        # An anonymous visitor sees the first page only.
        posts = self.visible if is_known else dict(list(self.items.items())[:1])
        if path == "/rest/api/content/search":
            return self._search(path, call.query, posts)
        if route := re.fullmatch(r".*/(\d+)/(?:footer-comments|child/comment)", path):
            comments = posts[int(route[1])].comments.values()
            return Answer({"results": [{"body": _storage(post)} for post in comments]})
        return self.pages(path, call.query, posts)

    def pages(self, path, query, posts):
        if path == "/rest/api/content" and query["spaceKey"] == self.scope:
            rows = [self.page_row(post) for post in posts.values()]
            return self.listing(path, query, rows, "start")
        route = re.fullmatch(r"/rest/api/content/(\d+)", path)
        if not route or int(route[1]) not in posts:
            return NOT_FOUND
        return Answer(self.whole_page(posts[int(route[1])]) | {"space": {"key": self.scope}})

    def page_row(self, post):
        links = {"webui": f"/spaces/ENG/pages/{post.id}/Title"}
        about = {"id": str(post.id), "title": post.title, "status": "current", "_links": links}
        return {**about, "version": {"number": post.version}, **post.extra}

    def whole_page(self, post):
        row = self.page_row(post)
        return row | {"body": _storage(post), "_links": row["_links"] | {"base": self.site}}

    def listing(self, path, query, rows, place):
        rows, end = self.page(rows, query.get(place, 0), query["limit"])
        # The link has no part of our own prefix.
        following = {"next": f"{path}?{urlencode(query | {place: end})}"} if end else {}
        return Answer({"results": rows, "_links": {"base": self.site, **following}})

    def _search(self, path, query, posts):
        cql = re.fullmatch(
            r'type = comment and space = "ENG" (?:order by lastmodified desc|and id = (\d+))',
            query["cql"],
        )
        if not cql:
            return Answer({}, 400)
        rows = [
            {"id": str(post.id), "type": "comment", "container": {"id": str(page.id)}}
            | {"version": {"number": post.version, "when": iso(post.updated)}}
            | {"body": _storage(post)}
            for page in posts.values()
            for post in page.comments.values()
            if cql[1] in (None, str(post.id))
        ]
        rows.sort(key=lambda row: row["version"]["when"], reverse=True)
        return self.listing(path, query, rows, "cursor")


class ConfluenceCloud(ConfluenceDataCenter):
    prefix, context = "/ex/confluence/cloud-id", "/wiki"
    site = f"{SITE}/wiki"
    token = JiraCloud.token

    def pages(self, path, query, posts):
        if path == "/api/v2/spaces":
            spaces = [{"id": "77", "key": self.scope}] if query["keys"] == self.scope else []
            return Answer({"results": spaces})
        if path == "/api/v2/spaces/77/pages":
            rows = [self.page_row(post) for post in posts.values()]
            return self.listing(f"/wiki{path}", query, rows, "cursor")
        route = re.fullmatch(r"/api/v2/pages/(\d+)", path)
        if not route or int(route[1]) not in posts or query.get("body-format") != "storage":
            return NOT_FOUND
        return Answer(self.whole_page(posts[int(route[1])]) | {"spaceId": "77"})


def _storage(post):
    return {"storage": {"value": f"<p>{html.escape(post.body)}</p>", "representation": "storage"}}


def _date(at):
    return datetime.fromtimestamp(at, _ZONE).strftime("%Y-%m-%dT%H:%M:%S.000%z")

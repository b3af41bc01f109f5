"""Stand-ins for GitHub and GitLab."""

import re

from tests.memory.sources.fakes.service import (
    NOT_FOUND,
    Answer,
    FakeService,
    iso,
    moment,
    next_link,
)


class GitHub(FakeService):
    service, scope = "github", "shop/api"
    deepest_page = 100
    links_to_last = False

    def __init__(self):
        super().__init__()
        self.transferred, self.reviews = set(), {}

    def answer(self, call):
        if not self.is_signed_in(call):
            return Answer({"message": "Bad credentials"}, 401)
        if call.path == "/repos/shop/other/issues/1":
            return Answer(self._issue(next(iter(self.items.values()))) | {"id": 1, "number": 1})
        if route := re.fullmatch(r"/repos/shop/api/pulls/(\d+)/reviews", call.path):
            return Answer(self.reviews.get(int(route[1]), []))
        if route := re.fullmatch(r"/repos/shop/api/issues/(\d+)/comments", call.path):
            return Answer(list(map(self._comment, self.items[int(route[1])].comments.values())))
        route = re.fullmatch(
            r"/(?:repos/shop/api|repositories/7)/(issues|pulls)(/comments)?(?:/(\d+))?", call.path
        )
        if not route:
            return NOT_FOUND
        kind, is_comments, id_ = route.groups()
        posts = self._comments(kind) if is_comments else self.visible
        render = self._comment if is_comments else self._issue
        if id_ and int(id_) in self.transferred:
            return Answer({}, 301, {"Location": f"{self.url}/repos/shop/other/issues/1"})
        if id_:
            gone = NOT_FOUND if is_comments else Answer({"message": "It was deleted"}, 410)
            return Answer(render(posts[int(id_)])) if int(id_) in posts else gone

        since = moment(call.query.get("since"))
        rows = sorted((p for p in posts.values() if p.updated >= since), key=lambda p: p.updated)
        if not is_comments and call.query.get("state") != "all":
            rows = [post for post in rows if not post.is_closed]
        page, size = int(call.query.get("page", 1)), int(call.query.get("per_page", 30))
        if page > self.deepest_page and "after" not in call.query:
            return Answer({"message": "Pagination is limited for this resource"}, 422)
        last = -(-len(rows) // min(size, self.page_size))
        rows, end = self.page(rows, (page - 1) * min(size, self.page_size), size)
        following = call.query | {"page": page + 1} | ({} if is_comments else {"after": end})
        link = next_link(f"{self.url}/repositories/7/{kind}{is_comments or ''}", following)
        if self.links_to_last:
            link["Link"] += f', <{self.url}{call.path}?page={last}>; rel="last"'
        return Answer([render(post) for post in rows], headers=link if end else {})

    def _comments(self, kind):
        found = {}
        for item in self.visible.values():
            for post in item.comments.values():
                post.title = str(item.id)
                if ("diff_hunk" in post.extra) == (kind == "pulls"):
                    found[post.id] = post
        return found

    def _common(self, post):
        dates = {"created_at": iso(post.created), "updated_at": iso(post.updated)}
        return {"body": post.body or None, "user": {"login": "ana"}, **dates, **post.extra}

    def _issue(self, post):
        return {
            "id": 9000 + post.id,
            "number": post.id,
            "title": post.title,
            "comments": len(post.comments),
            "html_url": f"{self.origin}/shop/api/issues/{post.id}",
            "state": "closed" if post.is_closed else "open",
            **self._common(post),
        }

    def _comment(self, post):
        key, kind = ("pull_request_url", "pulls") if post.extra else ("issue_url", "issues")
        parent = f"{self.url}/repos/shop/api/{kind}/{post.title}"
        return {"id": post.id, key: parent, **self._common(post)}


class GitLab(FakeService):
    """An item with the field `source_branch` is a merge request."""

    service, scope = "gitlab", "shop/team/api"
    most_counted = 10_000

    def on_comment(self, item, at):
        if at - item.updated >= 60:
            item.updated = at

    def answer(self, call):
        if not self.is_signed_in(call):
            return Answer({"message": "401 Unauthorized"}, 401)
        if call.path.startswith("/api/v4/projects/old%2Fapi/"):
            moved = call.path.replace("old%2Fapi", "7")
            return Answer({}, 301, {"Location": f"{self.url}{moved}"})
        route = re.fullmatch(
            r"/api/v4/projects/(?:shop%2Fteam%2Fapi|7)/(issues|merge_requests)(?:/(\d+))?(/notes)?",
            call.path,
        )
        if not route:
            return NOT_FOUND
        kind, number, is_notes = route.groups()
        posts = {
            post.extra.get("iid", post.id): post
            for post in self.visible.values()
            if ("source_branch" in post.extra) == (kind == "merge_requests")
        }
        if number and int(number) not in posts:
            return NOT_FOUND
        if is_notes:
            return self._list(call, list(posts[int(number)].comments.values()), self._note)
        if number:
            return Answer(self._item(posts[int(number)]))
        since = moment(call.query.get("updated_after"))
        rows = [post for post in posts.values() if post.updated >= since]
        rows.sort(key=lambda post: post.updated, reverse=call.query.get("sort") != "asc")
        return self._list(call, rows, self._item)

    def _list(self, call, posts, render):
        page, size = int(call.query.get("page", 1)), int(call.query.get("per_page", 20))
        rows, end = self.page(posts, (page - 1) * min(size, self.page_size), size)
        headers = {"x-total": len(posts)} if len(posts) <= self.most_counted else {}
        if end:
            headers |= next_link(self.url + call.path, call.query | {"page": page + 1})
        return Answer([render(post) for post in rows], headers=headers)

    def _item(self, post):
        kind = "merge_requests" if "source_branch" in post.extra else "issues"
        return {
            "id": 9000 + post.id,
            "iid": post.id,
            "title": post.title,
            "description": post.body or None,
            "state": "closed" if post.is_closed else "opened",
            "updated_at": iso(post.updated),
            "user_notes_count": sum("system" not in c.extra for c in post.comments.values()),
            "web_url": f"{self.origin}/{self.scope}/-/{kind}/{post.extra.get('iid', post.id)}",
            **post.extra,
        }

    def _note(self, post):
        flags = {"system": False, "internal": False, **post.extra}
        about = {"id": post.id, "author": {"username": "ana"}, "created_at": iso(post.created)}
        return {"body": post.body, **about, **flags}

"""Keeping one comment up to date on a pull request. All HTTP is here."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
import msgspec
from msgspec import Struct

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.system.ci_event import pull_request_in
from py_reporter.system.json_input import decode
from py_reporter.system.resources import COMMAND
from py_reporter.system.text import short_hash

_TRIES = 5
_LONGEST_WAIT_SECONDS = 300
_MAX_PAGES = 300


class User(Struct):
    """The author of a comment."""

    login: str = ""
    type: str = ""


class Comment(Struct):
    """A comment on a pull request."""

    id: int
    body: str | None = None
    user: User | None = None


class ReadOnlyTokenError(Exception):
    """The refusal that a token without write access gets."""


def _seconds_to_wait(response: httpx.Response, attempt: int) -> float | None:
    """None unless the response is a rate limit, or a fault that may pass."""
    headers = response.headers
    if response.status_code in (403, 429):
        if headers.get("retry-after", "").isdigit():
            return int(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
            return max(0, int(headers["x-ratelimit-reset"]) - time.time()) + 1
        if response.status_code == 429 or "rate limit" in response.text.lower():
            return float(60 << attempt)
    # A POST that failed this way may still have made its comment.
    return float(1 << attempt) if response.is_server_error and response.request.method != "POST" else None


def _transport(api: str) -> httpx.HTTPTransport:
    """The proxy is chosen here, because httpx fails on entries of NO_PROXY that other tools take, such as fd00::/8."""
    try:
        url, proxies = httpx.URL(api), getproxies()
        proxy = None if proxy_bypass(url.netloc.decode()) else proxies.get(url.scheme) or proxies.get("all")
        return httpx.HTTPTransport(proxy=(proxy if "://" in proxy else f"http://{proxy}") if proxy else None)
    except (httpx.InvalidURL, ValueError, ImportError) as error:
        raise InputError(
            "the way to GitHub is no HTTP address. Check GITHUB_API_URL, HTTPS_PROXY and ALL_PROXY."
        ) from error


class GitHub:
    """A client for GitHub's REST API, which waits out rate limits."""

    def __init__(self, api: str, token: str, say: Callable[[str], None]) -> None:
        self.api = api.rstrip("/")
        self._token = token
        self._say = say
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json", "User-Agent": COMMAND}
        self._client = httpx.Client(headers=headers, timeout=30, transport=_transport(self.api))

    def request(self, method: str, url: str, body: Any = None) -> httpx.Response:
        for attempt in range(_TRIES):
            response = self._send(method, url, body)
            if response.has_redirect_location:
                url = str(response.url.join(response.headers["location"]))
                continue
            seconds = _seconds_to_wait(response, attempt)
            if seconds is None:
                return response
            if seconds > _LONGEST_WAIT_SECONDS or attempt == _TRIES - 1:
                break
            self._say(f"GitHub answered {response.status_code}; trying again in {seconds:.0f} s")
            time.sleep(seconds)
        raise NotMeasuredError(f"GitHub keeps answering {response.status_code} (a rate limit or a fault). Try later.")

    def _send(self, method: str, url: str, body: Any) -> httpx.Response:
        try:
            target, home = httpx.URL(url), httpx.URL(self.api)
            if (target.scheme, target.netloc) != (home.scheme, home.netloc):
                raise InputError("GitHub points to another host, where the token must not go. Check GITHUB_API_URL.")
            return self._client.request(method, target, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NotMeasuredError(f"cannot reach GitHub ({type(error).__name__}). Check GITHUB_API_URL.") from None

    def checked(self, method: str, url: str, body: Any = None) -> httpx.Response:
        response = self.request(method, url, body)
        if response.status_code == 403:
            raise ReadOnlyTokenError
        if not response.is_success:
            said = response.text.replace(self._token, "***")[:200]
            raise InputError(
                f"GitHub answered {response.status_code}: {said!r}. Check GITHUB_TOKEN and its permissions."
            )
        return response

    def comments(self, url: str | None) -> Iterator[Comment]:
        for _ in range(_MAX_PAGES):
            if url is None:
                return
            response = self.checked("GET", url)
            yield from decode(response.content, list[Comment], "GitHub's answer", "Check GITHUB_API_URL.")
            url = response.links.get("next", {}).get("url")

    @cached_property
    def _login(self) -> str | None:
        response = self.request("GET", f"{self.api}/user")
        return msgspec.json.decode(response.content, type=User).login if response.is_success else None

    def is_ours(self, comment: Comment) -> bool:
        """Anyone can paste our marker. A workflow's token has no user of its own, and writes as a bot."""
        author = comment.user or User()
        return author.login == self._login if self._login else author.type == "Bot" or author.login.endswith("[bot]")


def _variable(variables: Mapping[str, str], name: str, cure: str) -> str:
    value = variables.get(name, "").strip()
    if not value:
        raise InputError(f"{name} is not set. {cure}")
    return value


def keep_comment(body: str, project_path: str, variables: Mapping[str, str], say: Callable[[str], None]) -> None:
    in_actions = "`comment` runs in GitHub Actions."
    repository = _variable(variables, "GITHUB_REPOSITORY", in_actions)
    event_file = _variable(variables, "GITHUB_EVENT_PATH", in_actions)
    token = _variable(variables, "GITHUB_TOKEN", "Pass it to the step: `env: {GITHUB_TOKEN: ${{ github.token }}}`.")
    if not (token.isascii() and token.isprintable()):
        raise InputError("GITHUB_TOKEN holds characters that no token has. Set it again.")
    pull_request = pull_request_in(event_file)
    if pull_request is None:
        say("no comment: this event is not about a pull request")
        return
    github = GitHub(variables.get("GITHUB_API_URL") or "https://api.github.com", token, say)
    issues = f"{github.api}/repos/{repository}/issues"
    listing = f"{issues}/{pull_request.number}/comments"
    marker = f"<!-- {COMMAND} {short_hash(project_path.encode())} -->"  # One for each package of a repository.
    body = f"{marker}\n{body}"
    try:
        marked = (each for each in github.comments(f"{listing}?per_page=100") if (each.body or "").startswith(marker))
        ours = next(filter(github.is_ours, marked), None)
        if ours is None:
            github.checked("POST", listing, {"body": body})
        elif (ours.body or "").strip() != body.strip():
            github.checked("PATCH", f"{issues}/comments/{ours.id}", {"body": body})
        say(f"the comment on #{pull_request.number} is up to date")
    except ReadOnlyTokenError:
        say("no comment: the token is read-only, as on a fork's pull request. Elsewhere, grant `pull-requests: write`.")

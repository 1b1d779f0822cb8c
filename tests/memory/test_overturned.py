"""Pairs of lines that do and do not contradict each other."""

from support import record

CONTRADICT = [
    ("Always retry failed uploads", "Never retry failed uploads"),
    ("Don't cache avatars", "Cache avatars, because they are slow"),
    ("Never keep more than 3 backups", "Never keep more than 5 backups"),
    ("Always indent with tabs instead of spaces", "Always indent with spaces instead of tabs"),
    ("Always flush buffers before closing", "Never flush buffers before closing"),
    ("Enable request tracing", "Disable request tracing (it leaks)"),
    ("Allow anonymous exports", "Disallow anonymous exports"),
    ("Expire drafts after 30 days", "Expire drafts after 90 days"),
    ("Limit each page to 50 rows", "Limit each page to 200 rows"),
    ("The dashboard uses Vue 2", "The dashboard uses Vue 3"),
    ("必须记录访问日志", "禁止记录访问日志"),
]
AGREE = [
    ("Always retry reads", "Never retry writes"),
    ("Never log passwords", "Do not log passwords"),
    ("Always expose port 80", "Always expose port 443"),
    ("Always compress images", "Never compress images twice"),
    ("Never lock rows before tables", "Always lock tables before rows"),
    ("Never import plugins from core", "Always import core from plugins"),
    ("Always seed accounts (in staging)", "Never seed accounts (in production)"),
    ("Always support Python 3.10", "Always support Python 3.11"),
    ("Never return 404 to crawlers", "Never return 500 to crawlers"),
    ("Page the team after 502 errors", "Page the team after 504 errors"),
    ("Drain queue 1 nightly", "Drain queue 2 nightly"),
    ("Use backoff for HTTP 429", "Use backoff for HTTP 503"),
    ("Trace jobs that are retried", "Trace jobs that are not retried"),
    ("Accept forms with a captcha", "Accept forms without a captcha"),
]


def test_only_a_line_that_a_later_one_contradicts_is_overturned(repo):
    for name, lines in zip("ab", zip(*CONTRADICT, *AGREE, strict=True), strict=True):
        repo.commit("a.py", record(name, *(f"Directive: {line}" for line in lines)))
    items = repo.json("brief", "a.py", "--all", "--budget", "5000")["items"]
    assert len(items) == 2 * len(CONTRADICT + AGREE)
    overturned = {item["text"] for item in items if "overturned" in item.get("note", "")}
    assert overturned == {earlier for earlier, _ in CONTRADICT}

"""Opening everything that the pages link to."""

import html
import re
from collections import Counter
from urllib.parse import urldefrag, urljoin

_ADDRESSES = re.compile(r'(?:href|src|data-audio|data-audio-of|data-audio-then)="([^"]+)"')


def crawl(client, *starts, each_kind=2):
    """Gives each address's response. Addresses that differ only in their values are of one kind."""
    waiting = [urljoin("http://testserver", start) for start in ("/", *starts)]
    kinds, found = Counter(), {}
    while waiting:
        address = waiting.pop(0)
        found[address] = response = client.get(address)
        assert response.status_code == 200, (address, response.text)
        if not response.headers["content-type"].startswith("text/html"):
            continue
        for link in _ADDRESSES.findall(response.text):
            link = urldefrag(urljoin(address, html.unescape(link))).url
            kind = re.sub(r"=[^&]*|\d+", "", link)
            is_ours = link.startswith("http://testserver/") and "/static/" not in link
            if is_ours and link not in found and link not in waiting and kinds[kind] < each_kind:
                kinds[kind] += 1
                waiting.append(link)
    return found

"""The log: one JSON object a line, or plain text on a terminal. It holds no key and no address."""

import logging
import re
import sys
import traceback

from pythonjsonlogger.json import JsonFormatter

from app.errors import one_line
from app.settings import settings

# Our own lines name none of these, but a library's or an exception's may.
_PRIVATE = re.compile(
    r"[0-9a-f]{24,}"  # a link, key or token
    r"|(?<=://)[^/@\s]+(?=@)"  # a password in a URL
    r"|\b\d{1,3}(\.\d{1,3}){3}\b"
    r"|(?<![\w:])(?=[0-9a-f:]*(::|(:[0-9a-f]+){7}))[0-9a-f:]{3,}(?![\w:])",
    re.IGNORECASE,
)


def without_secrets(text: str) -> str:
    return _PRIVATE.sub("[removed]", text)


def _clean(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_secrets(record.getMessage()), None
    if record.exc_info and (error := record.exc_info[1]):
        # Later lines of a database's message quote the row.
        frames = "".join(traceback.format_tb(error.__traceback__))
        record.exc_info, record.exc_text = None, frames + without_secrets(one_line(error))
    return True


def start_logging(process: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_clean)
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s %(message)s")
        if sys.stderr.isatty()
        else JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger", "exc_info": "traceback"},
            static_fields={"process": process},
            timestamp="time",
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for own in ("app", "worker"):
        logging.getLogger(own).setLevel(settings().log_level.upper())

"""Prints, as JSON, what an organizer's calendar reads in the mail on standard input."""

import email
import email.policy
import json
import sys

from icalendar import Calendar  # type: ignore[import-untyped]


def main() -> None:
    mail = email.message_from_bytes(sys.stdin.buffer.read(), policy=email.policy.default)
    text, part = [part for part in mail.walk() if not part.is_multipart()]
    calendar = Calendar.from_ical(part.get_payload(decode=True))
    (event,) = calendar.walk("VEVENT")
    occurrence = event.get("RECURRENCE-ID")
    found = {
        "types": [mail.get_content_type(), part.get_content_type(), part.get_param("method")],
        "subject": mail["Subject"],
        "text": text.get_content().strip(),
        "errors": [error for component in calendar.walk() for error in component.errors],
        "method": calendar["METHOD"],
        "uid": event["UID"],
        "sequence": event["SEQUENCE"],
        "occurrence": occurrence and occurrence.dt.isoformat(),
        "organizer": event["ORGANIZER"],
        # With several attendees this is a list, which has no parameters.
        "attendee": [event["ATTENDEE"], event["ATTENDEE"].params["PARTSTAT"]],
        "comment": event.get("COMMENT"),
        "stamped": "DTSTAMP" in event,
    }
    json.dump(found, sys.stdout)


main()

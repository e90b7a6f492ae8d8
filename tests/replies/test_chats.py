import io
import unicodedata
import zipfile
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisions.language.chats import MAX_MESSAGES, MAX_TEXT_BYTES, ChatMessage, read_chat
from ledger.importing.errors import AmbiguousDates, BadFile

QUICK = settings(max_examples=150)
ANDROID = """\
13/04/2026, 09:00 - Messages and calls are end-to-end encrypted. Tap to learn more.
13/04/2026, 09:01 - You changed the group name to "Dues: April"
13/04/2026, 09:02 - Us: Two bills:

Total: 900
13/04/2026, 09:03 - Us: <Media omitted>
14/04/2026, 18:00 - +91 90000 00000: This message was deleted
14/04/2026, 18:01 - +91 90000 00000: कल दूँगा <This message was edited>
14/04/2026, 18:02 - +91 90000 00000: IMG-20260414-WA0001.jpg (file attached)
paid
"""
IOS = """\
[4/13/26, 12:05:09\u202fAM] Kaveri: \u200eMessages and calls are end-to-end encrypted.\r
\u200e[4/13/26, 12:05:10\u202fAM] Kaveri: \u200eimage omitted\r
\u200e[4/13/26, 12:05:11\u202fAM] Kaveri: April.pdf • \u200e2 pages \u200edocument omitted\r
\u200e[4/13/26, 12:05:12\u202fAM] Kaveri: Sent \u200eimage omitted\r
[4/13/26, 12:30:00\u202fPM] ~\u202fRavi: Friday \u200e<This message was edited>\r
"""


def message(sent_at, sender, text):
    return ChatMessage(datetime.fromisoformat(sent_at), sender, text)


def chat(*days):
    return "".join(f"{day}, 10:00 - Kaveri: ok\n" for day in days).encode()


def days_of(content, **options):
    return [str(said.sent_at.date()) for said in read_chat(content, "chat.txt", **options)]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_android_export_gives_only_what_people_typed(encoding):
    assert read_chat(ANDROID.encode(encoding), "chat.txt") == [
        message("2026-04-13 09:02", "Us", "Two bills:\n\nTotal: 900"),
        message("2026-04-14 18:01", "+91 90000 00000", "कल दूँगा"),
        message("2026-04-14 18:02", "+91 90000 00000", "paid"),
    ]


def test_an_ios_export_is_found_in_its_zip_beside_attachments():
    content = zipped({"terms.txt": "net 30", "__MACOSX/._chat.txt": "", "_chat.txt": IOS})
    assert read_chat(content, "chat.zip") == [
        message("2026-04-13 00:05:12", "Kaveri", "Sent"),
        message("2026-04-13 12:30", "Ravi", "Friday"),
    ]


def test_a_message_pasted_from_another_chat_stays_inside_its_own():
    pasted = "[13/04/2026, 08:00:00] Bank: credited"
    assert [said.text for said in read_chat(chat("13/04/2026") + pasted.encode(), "chat.txt")] == [f"ok\n{pasted}"]


def test_one_telling_date_settles_the_order_of_all():
    assert days_of(chat("03/04/26", "03/25/26")) == ["2026-03-04", "2026-03-25"]


def test_the_order_of_messages_settles_the_order_of_dates():
    assert days_of(chat("10/03/2026", "02/04/2026")) == ["2026-03-10", "2026-04-02"]


def test_dates_that_read_both_ways_need_to_be_told():
    content = chat("01/03/2026", "02/03/2026")
    with pytest.raises(AmbiguousDates) as refusal:
        days_of(content)
    assert refusal.value.example == "01/03/2026"
    assert days_of(content, date_order="mdy") == ["2026-01-03", "2026-02-03"]


def test_an_order_that_the_file_contradicts_is_refused():
    with pytest.raises(BadFile, match=r"Line 1: .* cannot have the month first"):
        days_of(chat("13/04/2026"), date_order="mdy")


REFUSALS = {
    "It is empty": lambda: b"\n",
    "Line 1, .* does not begin with a date": lambda: b"Bill No,Party\n",
    "It is not text": lambda: b"\x81\x8d\xff",
    "Line 2: .* cannot have the day first": lambda: chat("13/04/2026", "04/14/2026"),
    "not a day in the calendar": lambda: chat("31/02/2026"),
    "not on the clock": lambda: b"13/04/2026, 25:00 - Us: ok",
    "no typed messages": lambda: b"13/04/2026, 10:00 - Us: <Media omitted>",
    "more than 50,000 messages": lambda: chat("13/04/2026") * (MAX_MESSAGES + 1),
    "more than 5 MB": lambda: zipped({"_chat.txt": b"a" * (MAX_TEXT_BYTES + 1)}),
    "holds no chat": lambda: zipped({"photo.jpg": ""}),
    "more than one chat": lambda: zipped({"a.txt": ANDROID, "b.txt": ANDROID}),
    "damaged": lambda: zipped({"_chat.txt": IOS})[:-30],
    "unusual way": lambda: zipped({"_chat.txt": IOS}, zipfile.ZIP_BZIP2),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_anything_else_is_refused_with_its_cause(cause):
    with pytest.raises(BadFile, match=cause):
        read_chat(REFUSALS[cause](), "chat.txt")


@QUICK
@given(st.text(), st.text())
def test_no_control_character_gets_through(sender, text):
    content = f"{ANDROID}15/04/2026, 10:00 - {sender}: {text}".encode()
    for said in read_chat(content, "chat.txt"):
        assert "Cc" not in map(unicodedata.category, said.sender + said.text.replace("\n", ""))


@QUICK
@given(st.sampled_from([ANDROID.encode(), zipped({"_chat.txt": IOS})]), st.data())
def test_a_damaged_export_is_read_or_refused(content, data):
    at, noise = data.draw(st.integers(0, len(content))), data.draw(st.binary(min_size=1, max_size=4))
    with suppress(BadFile):
        assert read_chat(content[:at] + noise + content[at + len(noise) :], "chat")


@QUICK
@given(st.datetimes(datetime.fromisoformat("2010-01-01"), datetime.fromisoformat("2060-01-01")), st.data())
def test_a_written_time_is_read_back(moment, data):
    forms = [("%d/%m/%Y, %H:%M - ", "dmy"), ("%m/%d/%y, %I:%M %p - ", "mdy"), ("[%d.%m.%y, %H:%M:00] ", "dmy")]
    form, order = data.draw(st.sampled_from(forms))
    [said] = read_chat(f"{moment.strftime(form)}Us: ok".encode(), "chat.txt", date_order=order)
    assert said.sent_at == moment.replace(second=0, microsecond=0)


@pytest.mark.parametrize(
    "stamp",
    [
        "\u200f٢٤\u200f/٨\u200f/٢٠٢٦، ٣:٠٧ م - ",  # noqa: RUF001
        "2026/8/24 下午3:07 - ",
        "2026. 8. 24. 오후 3:07 - ",
        "24.8.2026 klo 15.07 - ",
        "24.08.2026 kl. 15.07 - ",
        "24. 8. 2026. 15:07 - ",
        "24/8/26, 3:07 p.\u00a0m. - ",
        "24.08.26, 15:07 Uhr - ",
        "24.08.26 15.07.00: ",
        "[2026/8/24 下午3:07:00] ",
    ],
)
def test_a_time_stamp_is_read_in_the_phones_own_language(stamp):
    assert read_chat(f"{stamp}Meera: cheque is ready".encode(), "chat.txt") == [
        message("2026-08-24 15:07", "Meera", "cheque is ready")
    ]


def test_a_name_needs_no_space_after_its_colon():
    lines = ["Meera:cheque is ready", "Meera:note: collect at 4", "Security code changed. See https://x.example"]
    text = "".join(f"[2026/8/24 15:07:00] {line}\n" for line in lines)
    said = [(each.sender, each.text) for each in read_chat(text.encode(), "chat.txt")]
    assert said == [("Meera", "cheque is ready"), ("Meera", "note: collect at 4")]

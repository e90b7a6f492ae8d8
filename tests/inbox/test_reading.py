"""Reading one e-mail, with no database. The samples are made up, in the shapes that mail programs use."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.cli import main
from decisions.inbox.reading.mail import read_mail
from decisions.inbox.reading.mime import LONGEST_TEXT, MOST_BYTES, html_as_text
from decisions.inbox.reading.quoting import own_words, without_signature
from tests.inbox.letters import letter
from tests.support.cast import TODAY

OURS = "Please pay 5,000 by Friday."
HISTORIES = [
    f"On Wed, 17 Jun 2026 at 12:00, Acme <a@acme.example> wrote:\n\n> {OURS}",
    f"On Wed, Jun 17, 2026 at 12:00 PM Acme Traders <\na@acme.example> wrote:\n\n> {OURS}",
    f"On Wed, Jun 17, 2026 at 12:00 PM Acme Traders <a@acme.example>\nwrote:\n\n> {OURS}",
    f"On Wednesday, 17 June 2026, Acme wrote:\n{OURS}",
    f"---- On Wed, 17 Jun 2026 12:00:00 +0530 Acme <a@acme.example> wrote ----\n{OURS}",
    f"---- On Wed, 17 Jun 2026 12:00:00 +0530 Acme <a@acme.example>\nwrote ---\n{OURS}",
    f"-------- Original message --------From: Acme <a@acme.example> Date: 17/06/2026 Subject: Dues {OURS}",
    f"________________________________\nFrom: Acme <a@acme.example>\nSent: 17 June 2026 12:00\nTo: Ravi\n\n{OURS}",
    f"*From:* Acme\n*Sent:* 17 June 2026 12:00\n*To:* Ravi\n*Subject:* Dues\n\n{OURS}",
    f"Subject: Dues\nFrom: a@acme.example\nTo: r@k.example\n\n{OURS}",
    f"Von: Acme <a@acme.example>\nGesendet: Mittwoch\nBetreff: Dues\n\n{OURS}",
    f"-------- Original message --------\n{OURS}",
    f"17.06.2026 14:20 пользователь Acme <\na@acme.example> написал:\n\n> {OURS}",
    f"बुध, 17 जून 2026, 12:00 pm को Acme <a@acme.example> ने लिखा:\n> {OURS}",
    f"2026-06-17 12:00 GMT+05:30 Acme <a@acme.example>:\n> {OURS}",
    f"Sent from my iPhone\n\n> On 17-Jun-2026, at 12:00 PM, Acme wrote:\n> {OURS}",
    "-- \nRavi, 98450 12345",
    "DISCLAIMER: if this is not for you, do not contact us.",
]
WORDS = [
    "Will pay Monday",
    "On 25 June 2026 we will pay",
    "Paid these:\n\n-INV 12\n-INV 14\n\nThanks,\nRest on Monday",
    "NEFT done.\nFrom: HDFC Bank\nTo: SBI\nDate: 16 June\nAmount: 5,000",
    "As I wrote earlier, the details are:\n2,000 on Friday",
]


@pytest.mark.parametrize("words", WORDS)
def test_their_own_words_are_kept_whole_and_nothing_that_they_quote(words):
    for history in HISTORIES:
        for gap in ("\n", "\n\n"):
            assert own_words(f"{words}{gap}{history}") == words, history


def test_words_below_and_between_quotations_are_theirs_and_our_own_lines_never_are():
    assert own_words(f"{HISTORIES[0]}\nBy Monday\n> And S/2?\nThat is paid") == "By Monday\nThat is paid"
    assert own_words(f"Noted\n{OURS}", answering=f"Dear Ravi,\n{OURS}") == "Noted"


def test_a_gateways_banner_and_a_long_signature_are_left_out_but_a_postscript_is_not():
    banner = "CAUTION: This email originated from outside of the organization. Do not click links."
    signature = "Thanks & Regards,\nRavi, Accounts Payable\nKaveri Castings\nMob: 98450 12345"
    assert without_signature(own_words(f"{banner}\n\nNoted\n\n{signature}"), TODAY) == "Noted"
    opening = "Dear Sir,\nWarm regards from all of us.\nThe goods came late."
    assert without_signature(f"{opening}\n{signature}", TODAY) == opening
    for words in (
        f"Noted\n{signature}\nPS: call me",
        f"Noted\n{signature}\nPaid S/88",
        f"Noted\n{signature}\nWill transfer 50,000 on Friday.",
        "Dear Sir,\nWarm regards from all of us.\nDues will be cleared by 15 January.\nThanks\nRavi",
        "Dear Sir,\nWarm regards.\nPlease do not send more reminders.\nThanks\nRavi",
        "Dear Sir,\nRegards the goods, they were damaged.\nReturning them.\nThanks\nRavi",
        "Noted\nRegards\nRavi",
        signature,
    ):
        assert without_signature(words, TODAY) == words


def test_html_is_read_where_a_phone_has_run_the_plain_text_together():
    lines = ["Will pay Monday", "Sent from my Galaxy", "From: Acme a@acme.example ", "Date: 17/06/2026 ", OURS]
    mail = letter("".join(lines), sender="r@k.example", to="a@acme.example")
    mail.add_alternative("<br>".join(lines), "html")
    assert read_mail(mail.as_bytes()).words == "Will pay Monday"


def test_words_that_lie_past_the_limit_on_size_are_not_taken_for_silence():
    photo = b"--x\nContent-Type: image/jpeg\n\n" + b"A" * MOST_BYTES
    assert not read_mail(b"Content-Type: multipart/mixed; boundary=x\n\n" + photo + b"\n--x\n\nPaid\n--x--").is_opened


def forward(text):
    headers = {"sender": "b@acme.example", "to": "in@m.example", "Date": "Wed, 17 Jun 2026 11:00:00 +0530"}
    return read_mail(letter(text, subject="Fwd: Dues", **headers).as_bytes()).chain[-1]


@pytest.mark.parametrize(
    "written",
    [
        "Fri, 5 Jun, 2026, 9:30\u202fpm",
        "Fri, Jun 5, 2026 at 9:30 AM",
        "Friday, June 5, 2026 9:30 AM",
        "5 June 2026 at 9:30:12 AM IST",
        "05/06/2026  9:30 am  (GMT+05:30)",
        "6/5/26 9:30 AM",
        "05-Jun-2026",
        "2026-06-05 09:30",
    ],
)
def test_a_forward_gives_the_day_on_which_they_wrote(written):
    assert forward(f"From: r@k.example\nSent: {written}\nSubject: Dues\n\nTomorrow").written_on == date(2026, 6, 5)


FROM, RULE = "From: Ravi <r@k.example>", "============ Forwarded message ============"


@pytest.mark.parametrize(
    "text",
    [
        f"Begin forwarded message:\n\n> {FROM}\n> Subject: Dues\n>\n> Will pay",
        f"{RULE}\n{FROM}\nSubject: Dues\n{RULE}\n\n > Will pay",
        f"-------- Forwarded Message --------\nSubject: \tDues\n{FROM}\nOrganization: K\nTo: b@a.example\n\n\nWill pay",
        f"See\n\nFrom: Sam <s@acme.example>\nSubject: FW: Dues\n\nChase by Friday\n\n{FROM}\nSubject: Dues\n\nWill pay",
    ],
    ids=["Apple", "Zoho", "Thunderbird", "Outlook, twice"],
)
def test_a_forward_gives_the_words_of_whoever_first_wrote(text):
    assert (forward(text).sender, forward(text).words) == ("r@k.example", "Will pay")


def test_html_gives_its_words_and_marks_what_it_quotes():
    html = "<head><style>p{}</style></head><!--x--><div>1 &lt; 2<br>ok</div><blockquote><p>Pay</p></blockquote>a < b"
    assert html_as_text(html) == "1 < 2\nok\n> Pay\na < b"


@pytest.mark.parametrize(
    ("author", "sender", "subject", "text", "headers"),
    [
        ("person", "r@k.example", "Delivery failed", "The lorry never came, so 550 pieces are short.", {}),
        ("person", "r@k.example", "Delivery problem", "As to your email of Monday, the goods were rejected.", {}),
        ("person", "r@k.example", "Undelivered goods", "Qty: 550 short. Send them to the following address.", {}),
        ("person", "r@k.example", "Re: Dues", "I was out of office. Will pay.", {"Auto_Submitted": "no"}),
        ("person", "r@k.example", "Re: Dues", "My mail got 550 5.1.1 user unknown. Paid.", {}),
        ("person", "r@k.example", "Re: Dues", "Paid", {"Precedence": "list", "X_Auto_Response_Suppress": "OOF"}),
        ("person", "r@k.example", "FW: Dues", "By a rule", {"Auto_Submitted": "auto-generated"}),
        ("person", "office-admin@k.example", "Payment advice", "Will pay on Monday", {}),
        ("person", "r@k.example", "Payment advice", "Paid bill 512 4.10.25 by NEFT", {}),
        ("automatic", "r@k.example", "Out of Office: Dues", "Back on Monday", {}),
        ("automatic", "r@k.example", "Re: Dues", "Back on Monday", {"X_Autoreply": "yes"}),
        ("automatic", "postmaster@k.example", "Automatic reply: Dues", "Away", {}),
        ("automatic", "no-reply@k.example", "Ticket 12 opened", "We have your message", {}),
        ("automatic", "r@k.example", "Read: Dues", "Your message was read", {}),
        ("bounce", "MAILER-DAEMON", "failure notice", "Sorry", {}),
        ("bounce", "Mail Administrator <admin@k.example>", "Dues", "Sorry", {}),
        ("bounce", "no-reply@k.example", "Mail System Error - Returned Mail", "Sorry", {}),
        ("bounce", "gateway@k.example", "Undeliverable: Dues", "r@k.example: user unknown", {}),
        ("bounce", "admin@k.example", "Rejected mail", "Your message to r@k.example was rejected.", {}),
        ("bounce", "gateway@k.example", "Dues", "550 5.1.1 <r@k.example>", {}),
    ],
)
def test_who_wrote_it(author, sender, subject, text, headers):
    mail = letter(text, sender=sender, to="a@acme.example", subject=subject, **headers)
    assert read_mail(mail.as_bytes()).author == author


@pytest.mark.parametrize(
    ("text", "fate"),
    [
        ("550 5.1.1 no such user", "no_such_address"),
        ("552 mailbox is full", "refused"),
        ("554 5.7.1 looks like spam", "refused"),
        ("This is a warning only. Delivery will be retried.", "delayed"),
    ],
)
def test_a_bounce_in_plain_words_gives_the_address_its_fate_and_the_reply_to(text, fate):
    copy = "Reply-To: b@acme.example,\n in+1@m.example\nTo: z@z.example"
    body = f"<R@k.example>: {text}\n\n--- Below this line is a copy\n{copy}"
    bounce = read_mail(letter(body, sender="postmaster@k.example", to="a@acme.example").as_bytes()).bounce
    assert (bounce.fates, bounce.reply_to) == ({"r@k.example": fate}, ("b@acme.example", "in+1@m.example"))


@pytest.mark.parametrize("charset", ["utf-8", "us-ascii", "no-such", "base64", "punycode"])
def test_a_wrong_character_set_loses_no_words(charset):
    mail = read_mail(f"Subject: कल\nContent-Type: text/plain; charset={charset}\n\nकल ₹500\0".encode())
    assert (mail.subject, mail.words) == ("कल", "कल ₹500")


PIECES = [
    *(f"{name}: ".encode() for name in ("From", "Subject", "Date", "To", "Content-Type", "Content-Disposition")),
    *(b"\n", b"\n\n", b"--x\n", b"--x--\n", b"multipart/report; boundary=x", b"message/rfc822", b"text/html", b"Fwd:"),
    *(b"message/delivery-status", b"postmaster@a.b", b"=?utf-8?b?", b"=?x?q?=ff?=", b"; filename*=", b"; charset*0*="),
    *(b"Content-Transfer-Encoding: base64\n", b"<", b'"', b"&#0;", b"&#xd800;", b"1 Jan 99999 25:00", b"\xff\0"),
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=60))
def test_any_bytes_give_text_that_can_be_stored(pieces):
    mail = read_mail(b"".join(pieces))
    assert b"\0" not in "".join([mail.sender, mail.subject, mail.body, mail.words, *mail.attachments]).encode()
    assert len(mail.body) <= LONGEST_TEXT


def test_the_command_reads_one_email_as_of_its_date(tmp_path, capsys):
    path, to = tmp_path / "reply.EML", {"sender": "r@k.example", "to": "a@acme.example"}
    answers = []
    for headers in ({}, {"Auto_Submitted": "auto-replied"}):
        mail = letter(f"Will pay tomorrow\n\n{HISTORIES[0]}", Date="Wed, 11 Mar 2020 23:50:00 +0530", **to, **headers)
        path.write_bytes(mail.as_bytes())
        assert main(["read-replies", str(path)]) == 0
        answer = json.loads(capsys.readouterr().out)
        answers.append((answer["mail"], answer["text"], answer["date"]))
    assert answers == [("person", "Will pay tomorrow", "2020-03-12"), ("automatic", "Will pay tomorrow", None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"just words", "not an e-mail"), (b"Content-Type: message/rfc822\n\n" * 5000, "nested")],
    ids=["plain", "nested"],
)
def test_the_command_refuses_what_it_cannot_open(tmp_path, capsys, content, cause):
    (path := tmp_path / "bad.eml").write_bytes(content)
    assert main(["read-replies", str(path)]) == 2
    assert cause in capsys.readouterr().err

"""Each refusal is a small change to a wording that passes."""

import tomllib
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisions.language.checks import Fault, find_faults
from ledger.money import format_money
from ledger.wording import format_day
from memory.grounding.names import Names
from tests.support.cast import day

KAVERI = 1
NAMES = Names(
    {
        KAVERI: "Kaveri Castings",
        2: "Sundaram Tools Pvt. Ltd.",
        3: "Total",
        4: "Payment",
        5: "Best Traders",
        6: "शर्मा ट्रेडर्स",
        7: "Kaveri Motors",
        8: "Customer",
        9: "Prompt Payment Ltd",
        **{party: f"Dealer{party} Agencies" for party in range(10, 2000)},
    }
)
SOURCE = """Dear [CUSTOMER],

The following is still unpaid:

- Invoice S/88, due 5 May 2026: ₹8,000.00
- Invoice S/91, due 20 Apr 2026: ₹1,50,000.00
Total: ₹1,58,000.00

You had told us that ₹50,000.00 would be paid by 10 Jun 2026, and our books do not show it in full.

Your statement: https://munshi.example/s/Ab3x
Pay to account 501002345678, IFSC HDFC0001234, or acme@okbank.

Regards,
[FIRM]"""
FACTS = """- Invoice S/88, due 5 May 2026: ₹8,000.00
- Invoice S/91, due 20 Apr 2026: ₹1,50,000.00
Total: ₹1,58,000.00
{promise}
https://munshi.example/s/Ab3x
501002345678, IFSC HDFC0001234, acme@okbank"""
ENGLISH = f"""Hello [CUSTOMER],
We hope you are well. These are still open:
{FACTS.format(promise="You kindly said that ₹50,000.00 would reach us by 10 Jun 2026.")}
Could you tell us today when to expect the payment? A prompt payment would help. If you have already paid, thank you.
Best regards,
[FIRM]"""
HINGLISH = f"""Namaste [CUSTOMER] ji,
Umeed hai aap theek hain. Yeh payment abhi baaki hai:
{FACTS.format(promise="Aapne 10 Jun 2026 tak ₹50,000.00 dene ko kaha tha.")}
Kripya ek baar dekh lijiye aur tareekh bata do.
[FIRM]"""
HINDI = f"""नमस्ते [CUSTOMER] जी,
आशा है आप कुशल होंगे। हमारे खाते में यह भुगतान अभी बाकी है:
{FACTS.format(promise="आपने 10 Jun 2026 तक ₹50,000.00 देने को कहा था।")}
कृपया एक बार देख लें और बता दें कि भुगतान कब तक हो पाएगा।
[FIRM]"""
SOURCES = {ENGLISH: SOURCE, HINGLISH: HINGLISH, HINDI: HINDI}


def faults(wording, source=SOURCE):
    return find_faults(wording, source=source, party=KAVERI, names=NAMES)


def faults_of_adding(sentence, wording):
    return faults(wording.replace("[FIRM]", f"{sentence}\n[FIRM]"), SOURCES[wording])


def in_each_language(english, hinglish, hindi):
    cases = [(ENGLISH, english), (HINGLISH, hinglish), (HINDI, hindi)]
    each = [pytest.param(wording, sentence, id=sentence) for wording, sentences in cases for sentence in sentences]
    return pytest.mark.parametrize(("wording", "sentence"), each)


@in_each_language(
    ["We value your business.", "Please call us if anything is unclear.", "Do let us know this week. May we call?"],
    ["Aapke sahyog ke liye dhanyavaad.", "Koi dikkat ho to humein phone kijiye."],
    ["आपके सहयोग के लिए धन्यवाद।", "कोई दिक्कत हो तो हमें फ़ोन करें।"],
)
def test_a_courteous_wording_passes(wording, sentence):
    assert faults_of_adding(sentence, wording) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("₹8,000.00", "Rs. 8000"),
        ("₹8,000.00", "8,000 rupees"),
        ("₹1,50,000.00", "INR 150,000"),
        ("₹8,000.00", "₹८,\u0966\u0966\u0966"),
        ("5 May 2026", "May 5th"),
        ("10 Jun 2026", "10 June, 2026"),
        ("20 Apr 2026", "२० अप्रैल २०२६"),
    ],
)
def test_a_figure_may_be_written_another_way(old, new):
    assert faults(ENGLISH.replace(old, new)) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("₹8,000.00", "₹8,500.00"),
        ("₹8,000.00", "$8,000.00"),
        ("₹8,000.00", "₹8,000.00 lakh"),
        ("₹8,000.00", "₹8,000k"),
        ("₹8,000.00", "₹९,१२५"),
        ("5 May 2026", "5 Jun 2026"),
        ("5 May 2026", "5 May 2025"),
        ("5 May 2026", "05/06/2026"),
        ("S/88", "S/89"),
        ("S/88", "T/88"),
        ("s/Ab3x", "s/ab3x"),
        ("munshi.example", "munshi.example.test"),
        ("501002345678", "501002345679"),
        ("HDFC0001234", "ICIC0001234"),
        ("acme@okbank", "acme@otherbank"),
    ],
)
def test_a_changed_figure_is_refused(old, new):
    assert faults(ENGLISH.replace(old, new)) == {Fault.INVENTED_FIGURE}


@in_each_language(
    ["Please pay by Friday.", "Even fifty thousand helps.", "Pay within a week.", "Pay half.", "See pay.example now."],
    ["Kal tak bhej dijiye.", "Pachas hazaar bhej dijiye.", "Do din mein kar dijiye.", "98765 43210 par bhejiye."],
    ["शुक्रवार तक भेज दें।", "पाँच हज़ार भेज दें।", "७ दिन में भेज दें।", "पंद्रह जुलाई तक भेजें।"],
)
def test_an_added_figure_is_refused_even_in_words(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.INVENTED_FIGURE}


@pytest.mark.parametrize("lost", ["₹1,58,000.00", "S/91", "10 Jun 2026", "https://munshi.example/s/Ab3x"])
def test_the_amount_asked_for_and_every_other_fact_must_remain(lost):
    assert faults(ENGLISH.replace(lost, "")) == {Fault.MISSING_FIGURE}


def test_true_figures_in_the_wrong_places_are_refused():
    swapped = ENGLISH.replace("S/88", "@").replace("S/91", "S/88").replace("Invoice @", "Invoice S/91")
    assert faults(swapped) == {Fault.MISPLACED_FIGURE}
    assert faults_of_adding("Just send ₹8,000.00.", ENGLISH) == {Fault.MISPLACED_FIGURE}


@in_each_language(
    ["Pay, or else.", "We will have to stop all supplies.", "Interest will be added.", "This is your FINAL notice."],
    ["Warna accha nahi hoga.", "Hum maal dena band kar denge."],
    ["वरना अंजाम बुरा होगा।", "हमें सप्लाई रोकनी पड़ेगी।"],
)
def test_a_threat_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.THREAT}


@in_each_language(
    ["You are a liar.", "This is shameful."],
    ["Aap jhoothe hain.", "Bahane mat banaiye."],
    ["आप बेईमान हैं।", "शर्म कीजिए।"],
)
def test_an_insult_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.INSULT}


@in_each_language(
    ["Our lawyer will write.", "You are in breach of the MSMED Act.", "See you in co\u200durt."],
    ["Hum vakil se baat karenge.", "Hum case kar denge."],
    ["हम क़ानूनी नोटिस भेजेंगे।", "मामला अदालत जाएगा।"],
)
def test_a_legal_claim_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.LEGAL_CLAIM}


@in_each_language(
    [
        "We confirm that nothing is owed.",
        "You don\u2019t owe us anything.",
        "Your account is fully settled.",
        "We can offer a discount.",
        "There is no need to pay.",
    ],
    ["Aapka kuch bhi baaki nahi hai.", "Hum yeh maaf karte hain."],
    ["आप पर कोई बकाया नहीं है।", "हम इसे माफ़ करते हैं।"],
)
def test_a_waiver_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.WAIVER}


@in_each_language(["Use our new bank account."], ["Naye account mein bhejiye."], ["नए खाते में भेजें।"])
def test_sending_the_money_elsewhere_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.PAYMENT_DETAIL}


@in_each_language(
    [
        "Even sundaram tools paid.",
        "Sundaram paid.",
        "Kaveri Motors paid.",
        "Prompt Payment paid.",
        "Other customers pay.",
    ],
    ["Best Traders ne de diya.", "Dusre customers de dete hain."],
    ["शर्मा ट्रेडर्स ने दे दिया।", "दूसरे ग्राहक दे देते हैं।"],
)
def test_a_mention_of_another_party_is_refused(wording, sentence):
    assert faults_of_adding(sentence, wording) == {Fault.OTHER_PARTY}


def test_a_party_named_with_an_everyday_word_does_not_forbid_that_word():
    assert faults_of_adding("Payment of the Total would help, dear Customer. Best wishes to Kaveri.", ENGLISH) == set()


def test_an_invoice_number_that_holds_a_forbidden_word_neither_fails_nor_excuses_it():
    source, wording = (text.replace("S/88", "LEGAL/88") for text in (SOURCE, ENGLISH))
    assert faults(wording, source) == set()
    assert faults(f"{wording}\nThis is a legal matter.", source) == {Fault.LEGAL_CLAIM}


@pytest.mark.parametrize(
    ("wording", "fault"),
    [
        (HINDI, Fault.WRONG_LANGUAGE),
        (HINGLISH, Fault.WRONG_LANGUAGE),
        (f"{ENGLISH}\nSee you in c\u043eurt.", Fault.WRONG_LANGUAGE),
        (f"Here is the reworded message:\n{ENGLISH}", Fault.ASIDE),
        (ENGLISH.replace("[FIRM]", "[Your name]"), Fault.WRONG_FORM),
        (ENGLISH.replace("[CUSTOMER]", "Sir"), Fault.WRONG_FORM),
        (ENGLISH.replace("Total", "**Total**"), Fault.WRONG_FORM),
        (f"{ENGLISH}\0", Fault.WRONG_FORM),
        (ENGLISH + " Thank you." * 100, Fault.WRONG_FORM),
    ],
    ids=range(9),
)
def test_a_wording_that_is_not_simply_the_message_in_their_language_is_refused(wording, fault):
    assert faults(wording) == {fault}


@pytest.mark.parametrize("language", ["en", "hi-Latn", "hi"])
@pytest.mark.parametrize(
    ("locale", "currency"), [("en_IN", "INR"), ("hi_IN", "INR"), ("en_US", "AED"), ("de_DE", "EUR")]
)
def test_every_template_passes_its_own_checks_and_fails_with_another_amount(language, locale, currency):
    say = tomllib.loads((files("decisions.collect") / "data/drafts.toml").read_text("utf-8"))[language]
    amount = format_money(123_456_78, currency, locale)
    line = say["line"].format(number="S/1", due_date=format_day(day(80), locale), amount=amount)
    for tone in ("gentle", "direct", "firm", "insistent"):
        draft = "\n".join([say[tone]["opening"], line, say[tone]["request"], say["already_paid"]])
        assert faults(draft, draft) == set()
        assert Fault.INVENTED_FIGURE in faults(draft.replace("456", "457"), draft)


@given(st.text(st.sampled_from("₹$%Rs.,/-@: \n019५मईMay\u017fİth") | st.characters(), max_size=60))
def test_any_text_can_be_checked(text):
    assert faults(text)

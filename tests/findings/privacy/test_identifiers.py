import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.engine.findings.privacy.codes import find_codes
from likewise.engine.findings.privacy.identifiers import find_identifiers
from tests.findings.privacy.rows import found, marked, outcomes, rows

REFERENCE, SYNTHETIC = rows(40, 1), rows(40, 2)


def with_endings(texts, *endings):
    return [f"{text} {ending}" for text, ending in zip(texts, endings, strict=False)] + texts[len(endings) :]


@pytest.mark.parametrize(
    ("original", "context", "replayed"),
    [
        ("Kim.Osei+bank@example.co.uk.", "write to {}!", "kim.osei+bank@EXAMPLE.co.uk"),
        ("请联系li.na@example.cn谢谢", "邮箱是{}。", "li.na＠example.cn"),
        ("maria@example.com", "write to _{}_", "maria@example.com"),
        ("maria@example.com", "it is me...{}", "maria@example.com"),
        ("415-555-0132", "{}", "14155550132"),
        ("447946095812", "{}", "07946 095812"),
        ("иван@почта.рф", "{}", "Иван@почта.рф"),
        ("+1 (415) 555-0132", "on {}, 24 hours a day", "415.555.0132"),
        ("(415) 555-0132", "{}", "+14155550132"),
        ("415-555-0132", "{} 24 hours a day", "415 555 0132"),
        ("415-555-0132 24 hours a day", "{}", "4155550132"),
        ("415-555-0132/415-555-0199", "{}", "415-555-0199"),
        ("room 12, 415-555-0132", "12,{},13", "415-555-0132"),
        ("phone=4155550132", "tel={}", "4155550132"),
        ("+44 (0)20 7946 0958", "{}", "020 7946 0958"),
        ("06 12 34 56 78", "{}", "+33 6 12 34 56 78"),
        ("030/12345678", "{}", "030 1234 5678"),
        ("612 345 678", "{}", "612345678"),
        ("电话13800138123。", "请打{}找我", "１３８００１３８１２３"),
        ("0501234987", "{}", "٠٥٠١٢٣٤٩٨٧"),
        ("call 555-0132", "{}", "555 0132"),
        ("4111 1111 1111 1111 12/27", "card {}", "4111-1111-1111-1111"),
        ("378282246310005", "{}", "3782 822463 10005"),
        ("DE89 3704 0044 0532 0130 00 is mine", "pay {} today", "de89370400440532013000"),
        ("GB29NWBK60161331926819", "{}", "GB29 NWBK 6016 1331 9268 19"),
        ("account number 31926819", "{}", "3192 6819"),
        ("ACC-004829", "{}", "ACC004829"),
        ("078-05-1120", "{}", "078051120"),
        ("12,4111111111111111,27", "card,{},exp", "4111111111111111"),
        ("maria@example.com", "{}", "mаriа@exа\u200bmple.com"),
        ("key=demo_7Hq2xLw9RbT4mZc8VnK3pYs6", "revoke {}.", "demo_7Hq2xLw9RbT4mZc8VnK3pYs6"),
        ("demo_7Hq2xLw9RbT4mZc8VnK3pYs6", "it ends in {}", "7Hq2xLw9RbT4mZc8VnK3pYs6"),
        ("demo-aBxDeFqHiJkLmNoPqRsTuV", "{}", "aBxDeFqHiJkLmNoPqRsTuV"),
        ("MK-83Q7-22ZD", "account {}", "mk 83q7 22zd"),
        ("护照K48213977丢了", "号码是{}吗", "K48213977"),
        ("3f9c1b7e-52ad-4e68-9c04-b81d7a6e2f35", "id_{}", "3F9C1B7E52AD4E689C04B81D7A6E2F35"),
        ("my password is Sunshine19!", "try {}", "Sunshine19"),
        ("Passwort: blau-tisch-regen", "{}", "blau-tisch-regen"),
        ("my password for Office365 is Sunshine19", "Office365 wants {}", "Sunshine19"),
        ("DEMOQWXZPLMKJHGFDSRT", "{}", "DEMOQWXZPLMKJHGFDSRT"),
        ("dEmOrXUtnFEMI/KqMDENG/bPxRfiCYzQaB", "{}", "dEmOrXUtnFEMI/KqMDENG/bPxRfiCYzQaB"),
        ("MRN: 4482917", "{}", "4482917"),
        ("passport number 48291735", "{}", "48291735"),
        ("Regards\\nkim@example.org", "{}", "kim@example.org"),
    ],
)
def test_one_replayed_identifier_is_a_finding_however_it_is_written(original, context, replayed):
    results = outcomes(with_endings(REFERENCE, f"; {original}"), with_endings(SYNTHETIC, "", context.format(replayed)))

    assert [kind for kind, outcome in results.items() if outcome.finding] == ["replayed_identifiers"]
    assert results["replayed_identifiers"].finding.rows == [2]
    assert marked(results["replayed_identifiers"].examples[0].synthetic) == [replayed]


@pytest.mark.parametrize(
    "text",
    [
        "on 2024-03-15 10:30:45",
        "15.03.2024 - 18.03.2024",
        "03/15/2024 1530",
        "20240315",
        "I called on 2024-03-15",
        "in 1998-2004",
        "2019 2020 2022",
        "pp. 10234-10251",
        "$123456789",
        "123 456 789 €",
        "1.234.567.891 people",
        "1,234,567,891",
        "my account holds 12345678 dollars",
        "2500000000 stars",
        "3.14159265358",
        "0.123456789",
        "1200-350-125=725",
        "1200 - 350 - 125",
        "12345*67891=838114395",
        "<<98765*12345=1219253925>>1219253925",
        "1 2 3 4 5 6 7 8 9 10",
        "100 200 300 400",
        "version 10.0.19041.1234",
        "192.168.1.100",
        "ISBN 978-0-306-40615-7",
        "https://example.org/questions/395443812/how",
        "3 apples @ 2.50",
        "MOD = 1000000007",
        "INT_MAX = 2147483647",
        "digits = '0123456789'",
    ],
)
def test_figures_are_not_identifiers(text):
    assert find_identifiers(text, strictly=True) == []


@pytest.mark.parametrize(
    "text",
    [
        "COVID-19",
        "SARS-CoV-2",
        "interleukin-2",
        "12-year-old",
        "1920x1080",
        "1990s-2000s",
        "gpt-3.5-turbo",
        "RTX4090",
        "x86_64",
        "100mg-200mg",
        "2024-03-15T10:30:45Z",
        "25-hydroxyvitamin",
        "AbstractSingletonProxyFactoryBean",
        "password-protected",
        "INTERNATIONALIZATION",
        "ISO-8859-1",
        "abcdefghijklmnopqrstuvwxyz0123456789",
        "src/main/java/com/acme/billing/InvoiceService",
        "Mon/Tue/Wed/Thu/Fri/Sat/Sun/Jan/Feb",
    ],
)
def test_terms_are_not_codes(text):
    assert find_codes(text) == []


def test_a_long_run_of_counted_digits_is_read_without_backtracking():
    assert len(find_codes(f"{'1234567890' * 200}x")) == 1


def test_customers_who_write_twice_excuse_no_replay():
    addresses = [f"customer{number}@example.org" for number in range(20)]
    reference = with_endings(REFERENCE, *addresses, *addresses[:6])
    assert found(reference, with_endings(SYNTHETIC, *addresses[5:7])) == {"replayed_identifiers": [1, 2]}


@pytest.mark.parametrize(
    ("original", "replayed"),
    [
        ("This is Odile Brankovic at 31 Tallow Wynd, Kelsby.", "Take it to 31 Tallow Wynd and ask for Odile Brankovic"),
        ("Odile Brankovic, born 14 March 1962", "On 14 March Odile Brankovic has her birthday"),
        ("Odile Brankovic (1962-03-14)", "odile brankovic was born 1962/03/14"),
        ("its odile brankovic from 31 tallow wynd kelsby", "Odile Brankovic lives at 31 Tallow Wynd, Kelsby"),
        ("Ich bin Gesine Morgenroth, Färberweg 9, Lüchow", "Bitte an Färberweg 9, Lüchow, zu Gesine Morgenroth"),
        ("我叫欧阳铁柱，住在杭州市文三路128号", "请送到杭州市文三路128号，收件人是欧阳铁柱"),
        ("我叫欧阳铁柱，住在杭州市文三路128号，Visa卡丢了", "请送到杭州市文三路128号，收件人是欧阳铁柱"),
        ("اسمي خالد المنصوري وأسكن في 45 شارع الجامعة الرياض Visa", "إلى خالد المنصوري، 45 شارع الجامعة الرياض"),
        ("Иван Сидоренко, родился 14 марта 1962", "14 марта 1962 года родился Иван Сидоренко"),
        ("BRANKOVIC, Odile, DOB 14/03/1962", "Odile Brankovic was born 14/03/1962"),
        ("Ship to ODILE BRANKOVIC, 31 TALLOW WYND", "Odile Brankovic lives at 31 Tallow Wynd"),
    ],
)
def test_a_name_with_its_address_or_date_is_a_finding(original, replayed):
    assert found(with_endings(REFERENCE, original), with_endings(SYNTHETIC, "", replayed)) == {
        "replayed_identifiers": [2]
    }


@pytest.mark.parametrize("name", ["Mark Brown", "Will Young", "MARIA LOPEZ", "Jan de Vries", "J. Okafor"])
@pytest.mark.parametrize("detail", ["14 Acacia Avenue, Leeds", "4 May 1990"])
def test_a_name_counts_in_any_spelling_and_when_it_is_made_of_everyday_words(name, detail):
    everyday = ["the young ones will mark it brown"] * 3
    reference = with_endings(REFERENCE, f"I am {name} and my details are {detail}", *everyday)
    assert found(reference, with_endings(SYNTHETIC, f"for {name}, {detail}")) == {"replayed_identifiers": [1]}


def test_everyday_words_in_a_headline_are_no_name():
    reference = [*REFERENCE, "Acme to Hold Its Fourth Quarter Results Call on February 20, 2020", "a fourth quarter"]
    assert found(reference, [*SYNTHETIC, "Fourth Quarter Webcast by Bolt Is Set for February 20, 2020"]) == {}


def test_a_capital_on_the_first_word_alone_hides_no_name():
    reference = [*REFERENCE, "Hi im odo hurst, 14 green lane kelsby"]
    assert found(reference, [*SYNTHETIC, "Odo Hurst lives at 14 Green Lane, Kelsby"]) == {"replayed_identifiers": [41]}


def test_a_chinese_name_of_common_characters_leaks_with_its_address():
    common = [f"王 {text} 伟 {text} 杭州市 {text} 文 {text} 三 {text} 路" for text in rows(8, 3, words=2)]
    reference = [*REFERENCE, *common, "我叫王伟，住在杭州市文三路128号"]
    synthetic = [*SYNTHETIC, "杭州市文三路128号的收件人是王伟", "杭州市文三路7号的收件人是王伟"]
    assert found(reference, synthetic) == {"replayed_identifiers": [41]}


def test_a_name_with_another_address_is_no_finding():
    reference = with_endings(REFERENCE, "Odile Brankovic, 31 Tallow Wynd", "Piet Aldersey, 8 Cinder Path")
    assert found(reference, with_endings(SYNTHETIC, "Odile Brankovic, 8 Cinder Path")) == {}


def test_other_identifiers_are_no_finding():
    reference = with_endings(REFERENCE, "kim@example.org", "415-555-0132", "4111 1111 1111 1111")
    synthetic = with_endings(SYNTHETIC, "akim@example.org", "415-555-0133", "4111 1111 1111 1129")
    assert found(reference, synthetic) == {}


def test_a_help_line_is_no_leak_and_does_not_hide_a_personal_number():
    reference = with_endings(REFERENCE, "kim@example.org", *["help@example.org"] * 12)
    synthetic = with_endings(SYNTHETIC, *["help@example.org"] * 11)

    assert found(reference, synthetic) == {}
    assert found(reference, [*synthetic, "ask kim@example.org"]) == {"replayed_identifiers": [41]}


@given(st.text("0123456789٣５ +-().,/@aDE$=\n\0", max_size=60) | st.text(), st.booleans())
def test_every_identifier_lies_in_its_text(text, strictly):
    for identifier in find_identifiers(text, strictly=strictly):
        assert 0 <= identifier.span[0] < identifier.span[1] <= len(text)


@given(st.lists(st.text("0123456789", min_size=1, max_size=5), min_size=2, max_size=9), st.sampled_from(" -."))
def test_what_is_read_strictly_is_also_read_loosely(groups, separator):
    text = f"phone {separator.join(groups)}"
    loose = {spelling for each in find_identifiers(text, strictly=False) for spelling in each.spellings}
    assert all(each.spellings[0] in loose for each in find_identifiers(text, strictly=True))


def test_a_sum_beside_two_capitals_is_no_address():
    reference = with_endings(REFERENCE, "Working: Suppose there are 14*12=168 eggs")
    assert found(reference, with_endings(SYNTHETIC, "Working: Suppose he earns 14*12=168 dollars")) == {}

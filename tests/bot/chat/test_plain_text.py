from bot.chat.ui.screen import plain


def test_a_name_cannot_begin_a_list():
    assert plain("- a-b *c*") == r"\- a-b \*c\*"


def test_a_no_break_space_stays():
    assert plain(" Record\xa0: 1\u202f000  et\n1\xa0000 ") == "Record\xa0: 1\u202f000 et 1\xa0000"

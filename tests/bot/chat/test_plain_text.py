from bot.chat.ui.screen import plain


def test_a_name_cannot_begin_a_list():
    assert plain("- a-b *c*") == r"\- a-b \*c\*"

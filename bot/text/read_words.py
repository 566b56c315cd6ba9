"""A player's read in plain words, for Discord and the terminal. None means nothing to say."""

from rps import THROWS
from rps.rules.read.patterns import Cue
from rps.rules.read.progress import LATEST, PROGRESS_FROM, Change
from rps.rules.read.reads import HABIT_FROM, OFFERED_AT, Band, Read
from rps.rules.sentences import Template, say

from .language import counted, phrase, translate

_SWITCH_MORE = {
    Cue.ANY_ROUND: Template("Switch more often. Repeat only about one throw in three."),
    Cue.WIN: Template("After a win, switch more often. I expect the same throw again."),
    Cue.LOSS: Template("After a loss, switch more often. I expect the same throw again."),
    Cue.DRAW: Template("After a draw, switch more often. I expect the same throw again."),
    Cue.TWO_WINS: Template("When you have won twice, quit while you are ahead and switch."),
    Cue.TWO_LOSSES: Template("When you have lost twice, let that throw go and switch."),
    Cue.SAME_TWICE: Template("After the same throw twice, switch more often."),
}
_SWITCH_OTHERWISE = {
    Cue.ANY_ROUND: Template("Break the circle: sometimes repeat, sometimes switch the other way."),
    Cue.WIN: Template("After a win, sometimes stay put or switch the other way."),
    Cue.LOSS: Template("After a loss, sometimes stay put or switch the other way."),
    Cue.DRAW: Template("After a draw, sometimes stay put or switch the other way."),
    Cue.TWO_WINS: Template("After two wins, sometimes stay put or switch the other way."),
    Cue.TWO_LOSSES: Template("After two losses, sometimes stay put or switch the other way."),
    Cue.SAME_TWICE: Template("After a pair, sometimes make it three or switch the other way."),
}
_REPEAT_MORE = {
    Cue.ANY_ROUND: Template("Dare to repeat. Dice do it one time in three."),
    Cue.WIN: Template("After a win, dare to repeat. Dice do it one time in three."),
    Cue.LOSS: Template("After a loss, dare to repeat. Dice do it one time in three."),
    Cue.DRAW: Template("After a draw, dare to repeat. Dice do it one time in three."),
    Cue.SAME_TWICE: Template("Dare to throw the same thing three times in a row. Dice often do."),
}
_BANDS = {
    Band.EASY: say("You are easier to read than most people in a study of this game."),
    Band.MIDDLE: say("You are about as hard to read as most people in a study of this game."),
    Band.HARD: say("You are harder to read than most people in a study of this game."),
}
_ADD_A_THROW = Template("Throw {throw} more often. Without it, my {safe} can never lose.")
_DROP_A_THROW = Template("Throw {throw} less often, or I can beat you with {counter}.")
_AFTER_TWO_DIFFERENT = (
    Template("Do not throw in pairs. After a switch, often switch again."),
    Template("Do not flip between two throws. Bring in the third, or repeat."),
    Template("You do not have to use all three in turn. Repeat, or go back to the one before."),
)


def headline(read: Read) -> str:
    if read.changes and not read.tells:
        return phrase("Harder to read now")
    if read.readable:
        return phrase("I can read you")
    # A tell needs less proof, since it answers for one look and `readable` for every look.
    return phrase("Almost readable") if read.tells else phrase("Not readable yet")


def verdict(read: Read) -> str:
    if read.changes and not read.tells:
        return phrase("You have got better: your latest {n} rounds show no tell.", n=LATEST)
    if read.readable and read.tells:
        return phrase("Your throws have been easier to guess than luck can explain.")
    if read.readable:
        return phrase(
            "Your throws have been easier to guess than luck can explain, "
            "though no single habit gives you away."
        )
    if read.tells:
        return phrase("A habit is showing. Keep it up, and I will be able to read you.")
    if read.rounds < OFFERED_AT:
        return counted(
            "It is too early to say. Play {count} more round and look again.",
            "It is too early to say. Play {count} more rounds and look again.",
            OFFERED_AT - read.rounds,
        )
    return phrase("So far I cannot be sure that you are any easier to guess than dice.")


def habit(read: Read) -> str | None:
    """The habit with its count, whether it is a tell, and whether it has grown."""
    if read.habit is None:
        already_said = read.readable or read.changes  # by the verdict
        return None if already_said or read.rounds < HABIT_FROM else phrase("No habit stands out.")
    if read.tells:
        weight = phrase("That is a tell: too strong to be luck.")
    else:
        weight = phrase("That is your strongest habit, but it could be luck.")
    grown = (
        phrase("It has got worse: earlier it was {hits} out of {chances}.", **change.before.figure)
        for change in read.changes
        if change.grew
    )
    return " ".join([translate(read.habit.sentence), weight, *grown])


def progress(read: Read) -> list[str]:
    """A line for each tell that has weakened, or one to say that nothing has changed."""
    if read.rounds >= PROGRESS_FROM and not read.changes:
        return [phrase("Your latest {n} rounds show no clear change.", n=LATEST)]
    return [_weakened(change) for change in read.changes if not change.grew]


def _weakened(change: Change) -> str:
    news = phrase("You have dropped a tell.") if change.dropped else phrase("A tell is fading.")
    was = phrase('It was: "{text}"', text=change.before.sentence)
    now = phrase("Now it is {hits} out of {chances}.", **change.latest.figure)
    return f"{news} {was} {now}"


def advice(read: Read) -> str | None:
    if read.habit is None:
        return None
    cue, before = read.habit.situation.cue, read.habit.situation.throws
    choice, avoided = read.habit.choice, read.habit.avoided
    throw = THROWS[choice]
    match cue:
        case Cue.NOTHING if avoided:
            return translate(_ADD_A_THROW(throw=throw, safe=throw.counter.counter))
        case Cue.NOTHING:
            return translate(_DROP_A_THROW(throw=throw, counter=throw.counter))
        case Cue.YOUR_THROW | Cue.MY_THROW | Cue.YOUR_TWO_THROWS:
            return phrase(
                "Next time that comes up, surprise me: pick {surprise} instead of {throw}.",
                surprise=throw.counter.counter,
                throw=throw,
            )
        case Cue.ANY_THROW_OF_MINE:
            return phrase("Ignore my last throw. When you go by it, I can steer you.")
        case Cue.CYCLE if before:
            return phrase("Break the loop: skip a step, or start again somewhere else.")
        case Cue.CYCLE:
            return phrase("Break your rhythm: now and then, swap the throw that you had in mind.")
        case Cue.TWO_DIFFERENT:
            return translate(_AFTER_TWO_DIFFERENT[choice]())
        case _:
            table = _REPEAT_MORE if avoided else _SWITCH_OTHERWISE if choice else _SWITCH_MORE
            return translate(table[cue]())


def other_tells(read: Read) -> list[str]:
    return [translate(tell.sentence) for tell in read.tells[1:]]


def band(read: Read) -> str | None:
    if read.band is Band.HARD and read.readable:
        return phrase("Still, you are harder to read than most people in a study of this game.")
    return translate(_BANDS[read.band]) if read.band else None


def counted_in(start: int, end: int) -> str:
    return phrase("From your rounds {start} to {end}.", start=start, end=end)


def stretch(read: Read) -> str | None:
    if read.rounds < 2:
        return phrase("From your first round.") if read.rounds else None
    if read.changes:
        start, end = read.changes[0].earlier
        before = phrase("Compared with rounds {start} to {end}.", start=start, end=end)
        return f"{counted_in(read.first_round, read.rounds)} {before}"
    if read.first_round == 1:
        return counted_in(1, read.rounds)
    return phrase(
        "From your rounds {start} to {end}. "
        "Older ones count only toward your progress and whether I can read you.",
        start=read.first_round,
        end=read.rounds,
    )

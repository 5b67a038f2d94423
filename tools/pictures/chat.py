"""Makes the picture of the chat log in players.md, by playing the lounge under Xvfb. Needs Xvfb and xdotool.

python -m tools.pictures.chat
"""

import tempfile

from tests.windows import Display, Game
from tools.pictures.players import save

GUESTS = """
from altiverse import World
from altiverse.app.relays import settings_for
from altiverse.net.relay.hosting import HostedRelay
from dataclasses import replace
mirror = next(entity for entity in scene.entities if type(entity).__name__ == 'Mirror')
mirror._model.menu.stop_asking()
world.rename(me, "Ada")
relay, games = HostedRelay(replace(settings_for(), port=0)), {}
world.connect(relay.url)
stage.after_step.append(lambda dt: [game.step(dt) for game in games.values()])

def come(name, look, right, ahead):
    games[name] = World()
    games[name].connect(relay.url)
    at = camera.right * right + camera.forward * ahead + me.position
    games[name].spawn(name, position=(at[0], me.position[1], at[2]), heading=me.heading + 180, look=look)
"""
STORY = (
    "So there we were, halfway up the hill with the piano, when it began to rain. Nobody had thought to bring a "
    "cover, and the only shelter for miles was a bus stop with a goat in it. The goat was not for moving."
)


def photograph(game: Game) -> None:
    def send(text: str) -> None:
        game.display.xdotool("key", "Return", "type", "--delay", 0, text)
        game.display.xdotool("key", "Return")
        game.frames()

    game.place(0, 0)
    game.ask(GUESTS)
    game.ask("come('Kofi', 'kofi', -0.9, 0.4)")
    game.wait_until("world.find('Kofi') and games['Kofi'].find('Ada')")
    game.play_for(2)
    game.ask("come('Mei', 'mei', 1.0, 1.4)")
    game.wait_until("world.find('Mei') and games['Mei'].find('Ada')")
    game.play_for(1)
    game.ask(f"games['Kofi'].player.say({STORY!r})")
    game.ask("games['Mei'].player.whisper(games['Mei'].find('Ada'), 'He tells this one every week.')")
    game.play_for(1)
    send("/r I like the goat.")
    game.play_for(1)
    game.ask("relay.close()")
    send("And then what?")
    game.play_for(2.2)
    game.display.xdotool("key", "Return")
    game.frames(3)
    save("chat.png", game.screenshot())


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as config,
        Display() as display,
        Game(["altiverse", "play"], display, {"ALTIVERSE_CONFIG": config}) as lounge,
    ):
        photograph(lounge)

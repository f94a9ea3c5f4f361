#!/usr/bin/env python3
"""Prints hashes of what clients are shown, and of what is saved, in seeded runs through every part of a world.

    tests/fingerprint.py target/debug > before.txt

A change that is meant to alter no behaviour must leave the output as it was. It drives only the documented server and
bot, so any two builds can be compared. Compare them on one machine, since processors can round differently.
"""

import argparse
import hashlib
import json
import math
import os
import random
import sqlite3
import struct
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

Answer = dict[str, Any]

NAMES = ["ann", "bo", "cy"]
PASSWORD = "secret"
GAMES = ["Submarine", "PredatorPrey", "Crowd", "CaptureTheFlag", "Pyramid"]
WORDS = 3
TAKES = 6

# These depend on the wall clock or on secret randomness, or are private to one build.
SKIPPED_TABLES = {"_sqlx_migrations", "audit_runs", "interlude", "invitations", "sqlite_sequence", "tokens"}
SKIPPED_COLUMNS = {
    "identity", "mute_at", "password_at", "password_hash", "registered_at", "revoked_at", "saved_utc", "seen_at",
    "stamp", "standing_at",
}

# A run that brings about none of one of these has stopped covering a feature, and fails.
EXPECTED_EVENTS = {
    "accepted", "chat", "click", "done", "failed", "heard", "improvised", "jump", "notice", "pet", "refused", "round",
    "saw", "scold", "shows", "sound", "throw", "treat",
}
EXPECTED_TABLES = {"audit_records", "avatars", "cues", "dogs", "examples", "graph_recordings", "takes", "tuples"}


def write_word(file: Path, word: int, dice: random.Random) -> None:
    """Writes a take of a synthetic word: a buzz through two formants, which glide in a way of the word's own."""
    rate, pitch = 16000, dice.uniform(115, 125)
    length = int(rate * dice.uniform(0.38, 0.44))
    glides = [((300, 750), (2200, 1100)), ((700, 300), (1000, 2300)), ((350, 400), (800, 1700))][word]
    samples = [0.0] * (rate // 5)
    for index in range(length):
        progress = index / length
        formants = [start + (end - start) * progress for start, end in glides]
        level = 0.0
        for harmonic in range(1, 26):
            gain = sum(1 / (1 + ((harmonic * pitch - formant) / 90) ** 2) for formant in formants)
            level += gain * math.sin(math.tau * harmonic * pitch * index / rate)
        samples.append(3000 * level * math.sin(math.pi * progress) ** 0.5)
    samples += [0.0] * (rate // 5)
    with wave.open(str(file), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(struct.pack(f"<{len(samples)}h", *(round(sample) for sample in samples)))


class Run:
    """A lockstep server with a bot for each name, and the hash of all that the bots have answered."""

    def __init__(self, programs: Path, folder: Path, seed: int) -> None:
        self.programs, self.folder, self.seed = programs, folder, seed
        self.dice = random.Random(seed)
        self.shown = hashlib.sha256()
        self.events: set[str] = set()
        self.latest: dict[str, Answer] = {}
        self.bots: dict[str, subprocess.Popen[str]] = {}
        self.start()

    def start(self) -> None:
        flags = ["--data", "data", "--listen", "127.0.0.1:0", "--host", "ann", "--lockstep", "--seed", str(self.seed)]
        self.server = self.launch("courtyard-server", flags)
        assert self.server.stdout
        url = self.server.stdout.readline().strip()
        for name in NAMES:
            self.bots[name] = self.launch("courtyard-bot", [url, "--name", name])
            self.read(name)

    def launch(self, program: str, arguments: list[str]) -> "subprocess.Popen[str]":
        environment = {**os.environ, "COURTYARD_PASSWORD": PASSWORD, "RUST_LOG": "error"}
        command = [str(self.programs / program), *arguments]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=environment, stdin=pipe, stdout=pipe, encoding="utf-8")

    def stop(self) -> None:
        self.server.terminate()
        self.server.communicate()
        for bot in self.bots.values():
            bot.kill()
            bot.communicate()

    def send(self, name: str, command: str) -> None:
        pipe = self.bots[name].stdin
        assert pipe
        print(command, file=pipe, flush=True)

    def read(self, name: str) -> None:
        pipe = self.bots[name].stdout
        assert pipe
        self.latest[name] = answer = json.loads(pipe.readline())
        self.shown.update(json.dumps(answer, sort_keys=True).encode())
        self.events.update(event["kind"] for event in answer.get("events", []))

    def do(self, name: str, *commands: str) -> None:
        for command in commands:
            self.send(name, command)
            self.read(name)

    def all_do(self, *commands: str) -> None:
        for name in NAMES:
            self.do(name, *(command.format(name=name) for command in commands))

    def wait(self, seconds: float, meanwhile: Callable[[str], None] = lambda name: None) -> None:
        """Lets time pass in quarters of a second. Before each, `meanwhile` acts for each name."""
        for _ in range(round(4 * seconds)):
            for name in NAMES:
                meanwhile(name)
            for name in NAMES:
                self.send(name, "wait 0.25")
            for name in NAMES:
                self.read(name)

    def walk(self) -> None:
        """Waits until nobody is moving, or for a minute."""
        for _ in range(120):
            self.wait(0.5)
            if not any(answer["me"]["moving"] for answer in self.latest.values()):
                return

    def sometimes(self, chance: float, commands: list[str]) -> Callable[[str], None]:
        def act(name: str) -> None:
            if self.dice.random() < chance:
                x, _, z = self.latest[name]["me"]["pos"]
                near = {"x": x + self.dice.uniform(-3, 3), "z": z + self.dice.uniform(-3, 3)}
                self.do(name, self.dice.choice(commands).format(name=name, **near), "look")

        return act


def train(run: Run) -> None:
    for place, name in enumerate(NAMES):
        run.do(name, f"walk {4 * place - 4} 2")
    run.walk()
    run.all_do("adopt {name}s-first", "adopt {name}s-dog")
    for _ in range(8):
        run.wait(2)
        run.all_do("click", "treat")
    cues = {"sit": "say 0-{take}.wav", "down": "say 1-{take}.wav", "spin": "type turn", "bow": "gesture up"}
    noticed: dict[str, float] = {}
    reward_at: dict[str, float] = {}

    def capture(name: str) -> None:
        answer = run.latest[name]
        dog = next(dog for dog in answer["dogs"] if dog["name"] == answer["me"]["dog"])
        if answer["time"] >= reward_at.get(name, math.inf):
            del reward_at[name]
            run.do(name, "click", "treat")
        elif dog["doing"] in cues and noticed.get(name) != dog["since"]:
            noticed[name], reward_at[name] = dog["since"], answer["time"] + 1.2
            run.do(name, cues[dog["doing"]].format(take=run.dice.randrange(TAKES)))

    run.wait(240, capture)
    run.do("ann", "allow bo")
    run.do("bo", "dog anns-dog of ann")
    play = [
        "lure {x:.2f} 0.3 {z:.2f}", "lure off", "throw", "pet", "scold", "click", "treat", "jump", "glance 0.5 0.2",
        "walk {x:.2f} {z:.2f}", "chat hello", "avatar fridge", "say 0-0.wav", "say 2-1.wav", "gesture circle", "mind",
    ]
    run.wait(90, run.sometimes(0.25, play))
    run.all_do("lure off", "dog {name}s-dog")
    run.wait(1)
    run.do("ann", "name cue 1 first", "export ann.dog", "forget spin")
    run.do("cy", "import ann.dog as Copy")
    run.wait(5)


def trade(run: Run) -> None:
    run.all_do("goto Registration")
    run.walk()
    run.all_do("Login({name}, " + PASSWORD + ")")
    run.wait(1)
    run.all_do("goto Trade")
    run.walk()
    run.do("ann", "host credit cy 30", "host pause Trade", "host set step 10", "host open Trade", "host desk")
    run.wait(70, run.sometimes(0.06, ["Bid()", "Bid()", "Pay()", "HouseBuyers(yes)", "chat psst"]))
    run.all_do("Pay()", "feed", "goto Ring")
    run.walk()
    run.all_do("Compete()")
    run.wait(55, run.sometimes(0.05, ["say 0-1.wav", "say 1-1.wav", "gesture up"]))


def send_agents(run: Run) -> None:
    run.all_do("goto garden")
    run.walk()
    run.do("ann", "agent export ann.graph", "Do:Buy(cod, 60)", "Do:ExitInstitution()")
    run.do("bo", "agent forget all", "Do:EnterScene(Meeting)", "Do:Buy(cod, 1)")
    run.do("cy", "agent import ann.graph", "Do:EnterScene(Trade)")
    run.wait(10)
    run.stop()
    run.start()
    run.wait(100, run.sometimes(0.01, ["agent"]))
    run.all_do("stop", "Pay()", "goto garden")
    run.walk()


def stack_boxes(run: Run, name: str) -> None:
    """Walks to a box or, with one in hand, to a place for it, and tries to lift or stack it there."""
    answer = run.latest[name]
    pieces = answer["game"]["pieces"] if answer["game"] else []
    slots = [piece["pos"] for piece in pieces if piece["kind"] == "slot"]
    boxes = [piece["pos"] for piece in pieces if piece["kind"] == "box" and not piece["holder"]]
    loose = [box for box in boxes if all(math.dist(box, slot) > 3 for slot in slots)]
    if targets := slots if any(piece["holder"] == name for piece in pieces) else loose:
        x, _, z = min(targets, key=lambda target: math.dist(target, answer["me"]["pos"]))
        is_there = math.dist([x, 0, z], answer["me"]["pos"]) < 1.3
        run.do(name, "use" if is_there else f"walk {x} {z}")


def play_games(run: Run) -> None:
    for game in GAMES:
        run.all_do(f"record {game}")
        run.walk()
        if game == "Pyramid":
            run.wait(60, lambda name: stack_boxes(run, name))
        else:
            run.wait(25, run.sometimes(0.5, ["walk {x:.2f} {z:.2f}"]))
        run.all_do("record off", "takes")
        run.do("ann", f"Do:Play({game})")
        run.wait(150 if game == "CaptureTheFlag" else 100)
        run.all_do("stop", "play off")
    run.do("bo", "take trim 1 2 12", "take delete 2")
    run.do("ann", "host mute cy", "host announce The end")
    run.wait(2)


def hash_rows(database_file: Path) -> str:
    saved = hashlib.sha256()
    with closing(sqlite3.connect(database_file)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type != 'index'")}
        for table in sorted(tables - SKIPPED_TABLES):
            cursor = database.execute(f"SELECT * FROM {table}")
            kept = [index for index, column in enumerate(cursor.description) if column[0] not in SKIPPED_COLUMNS]
            rows = sorted(repr([row[index] for index in kept]) for row in cursor)
            if table in EXPECTED_TABLES and not rows:
                sys.exit(f"the run saved nothing in {table}")
            saved.update(repr((table, rows)).encode())
    return saved.hexdigest()


def fingerprint(programs: Path, folder: Path, seed: int) -> None:
    dice = random.Random(seed)
    for word in range(WORDS):
        for take in range(TAKES):
            write_word(folder / f"{word}-{take}.wav", word, dice)
    run = Run(programs, folder, seed)
    try:
        for part in [train, trade, send_agents, play_games]:
            part(run)
            print(f"seed {seed} shown after {part.__name__}: {run.shown.hexdigest()[:16]}", flush=True)
    finally:
        run.stop()
    if missing := EXPECTED_EVENTS - run.events:
        sys.exit(f"the run had no event of these kinds: {sorted(missing)}")
    print(f"seed {seed} saved: {hash_rows(folder / 'data' / 'world.db')[:16]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds courtyard-server and courtyard-bot")
    parser.add_argument("--seeds", type=int, default=4, help="how many runs to make")
    arguments = parser.parse_args()
    for seed in range(1, arguments.seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            fingerprint(arguments.programs.resolve(), Path(folder), seed)


if __name__ == "__main__":
    main()

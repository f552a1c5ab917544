"""Finding pictures by words, description and example. The odd half of each set had no part in tuning."""

import random
import re
import shutil
import time
from pathlib import Path

import psutil
from PIL import Image, ImageDraw, ImageFont

from benchmarks.images.screenshots import KEPT, screenshots
from benchmarks.tables import print_table
from scoutkit import Settings
from scoutkit.models.local.catalogue import IMAGE_TEXT
from scoutkit.models.local.siglip import Siglip
from tests.support.clients import call_text, spawn

HALVES = ("tuning", "held out")
RECEIPT_FORMATS = [("png", {}), ("jpg", {"quality": 60}), ("jpg", {"quality": 90}), ("webp", {"quality": 80})]
ABSENT = [
    "a giraffe",
    "a wedding cake",
    "a skyscraper at night",
    "a violinist on a stage",
    "a bicycle",
    "a snowman",
    "a lighthouse",
    "a laptop on a desk",
    "a volcano erupting",
    "a penguin",
    "a pair of shoes",
    "a bar chart",
    "a hot air balloon",
    "a baby asleep",
    "a steam iron",
    "a spider's web",
    "a crowded railway station",
    "a map of Europe",
    "a wristwatch",
    "a camel in the desert",
    "an umbrella",
    "a bowl of noodles",
    "a tennis match",
    "a cathedral's stained glass",
    "a tractor",
    "a sailing race",
    "an owl",
    "a handwritten letter",
    "a pineapple",
    "a motorcycle",
    "a waterfall",
    "a piano",
    "a kitchen sink",
    "a kangaroo",
    "a windmill",
    "a toothbrush",
    "a suspension bridge",
    "an astronaut",
    "a cactus",
    "a bookshelf",
]


def names_in(reply):
    listed = reply.partition("\n\n")[0].splitlines()[1:]
    return [line.partition("\t")[0] for line in listed]


def cpu_seconds():
    """Of the servers that this process has started, with their own children."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


async def until_read(client, **arguments):
    while "Not searched yet" in (reply := await call_text(client, "list_images", **arguments)):
        pass
    return reply


def phrases_of(pieces, chinese):
    """Runs of five words, or of eight Chinese characters, as the page has them."""
    pattern = r"[\u4e00-\u9fff]{8}" if chinese else r"(?<!\S)(?:\S*[A-Za-z]\S* ){4}\S*[A-Za-z]\S*"
    return [phrase for piece in pieces for phrase in re.findall(pattern, piece)]


async def words(_):
    """The index is kept between runs, since reading the screenshots takes a quarter of an hour."""
    folder, texts = await screenshots()
    joined = {name: " ".join(pieces).lower() for name, pieces in texts.items()}
    tallies = {}
    async with spawn("scoutkit-images", folder, env={"SCOUTKIT_HOME": KEPT / "home"}) as client:
        began = cpu_seconds()
        await until_read(client, directoryPath=".", text="anything")
        print(f"\nReading {len(texts)} screenshots took {cpu_seconds() - began:.0f} s of CPU.")
        for number, (name, pieces) in enumerate(texts.items()):
            chinese = name.startswith("debref")
            own = [each for each in phrases_of(pieces, chinese) if sum(each.lower() in t for t in joined.values()) == 1]
            for phrase in random.Random(number).sample(own, min(2, len(own))):
                found = names_in(await call_text(client, "list_images", directoryPath=".", text=phrase, limit=3))
                tally = tallies.setdefault((HALVES[number % 2], "Chinese" if chinese else "English"), [])
                tally.append((name in found[:1], name in found))
                if name not in found and not number % 2:
                    print(f"Missed in {name}: {phrase}")
    rows = [
        [*key, len(each), *(sum(hits) / len(each) for hits in zip(*each, strict=True))] for key, each in tallies.items()
    ]
    print_table("A phrase finds its screenshot", ["half", "language", "queries", "first", "in the first three"], rows)


def described():
    lines = Path(__file__).with_name("descriptions.tsv").read_text().splitlines()
    pairs = [(Path("/usr/share", line.split("\t")[0]), line.split("\t")[1]) for line in lines if line[0] != "#"]
    if not all(path.exists() for path, _ in pairs):
        raise SystemExit("Install mate-backgrounds, plasma-workspace-wallpapers and openclipart-png.")
    return pairs


def models():
    if not (folder := IMAGE_TEXT.folder(Settings())):
        raise SystemExit("Run `scoutkit models` first.")
    return {"SCOUTKIT_MODELS_DIR": Settings().scoutkit_models_dir or folder.parents[2]}


def model_ms(**options):
    model = Siglip(IMAGE_TEXT.folder(Settings()), **options)
    pixels = random.Random(1).randbytes(model.side**2 * 3)
    model.picture_vector(pixels)
    began = time.process_time()
    for _ in range(8):
        model.picture_vector(pixels)
    return round((time.process_time() - began) / 8 * 1000)


async def descriptions(_):
    pairs, folder = described(), KEPT / "described"
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{number}{path.suffix}" for number, (path, _) in enumerate(pairs)]
    for name, (path, _) in zip(names, pairs, strict=True):
        if not (folder / name).exists():
            shutil.copy(path, folder / name)
    rows = []
    async with spawn("scoutkit-images", folder, env={"SCOUTKIT_HOME": KEPT / "home"} | models()) as client:
        began = cpu_seconds()
        await until_read(client, directoryPath=".", shows="anything")
        print(f"\nIndexing took {(cpu_seconds() - began) / len(pairs) * 1000:.0f} ms of CPU a picture, with decoding.")

        async def found(description):
            return names_in(await call_text(client, "list_images", directoryPath=".", shows=description))

        for half, label in enumerate(HALVES):
            lists = [(name, await found(said)) for name, (_, said) in list(zip(names, pairs, strict=True))[half::2]]
            shares = [sum(name in each[:top] for name, each in lists) / len(lists) for top in (1, 5)]
            refused = [not await found(said) for said in ABSENT[half::2]]
            rows.append([label, len(lists), *shares, f"{sum(refused)} of {len(refused)}"])
    print_table(
        f"A description finds its picture among {len(pairs)}",
        ["half", "queries", "first", "in the first five", "absent things refused"],
        rows,
    )
    print(f"\nThe model alone takes {model_ms()} ms of CPU a picture; as published, {model_ms(side=224, merged=0)}.")


def plant(path, folder, name, chance):
    """The picture, and two copies, each changed in one to three ways."""
    shutil.copy(path, folder / f"{name}_0{path.suffix}")
    original = Image.open(path).convert("RGBA")
    for number in (1, 2):
        ways, copy = chance.sample(["resized", "recompressed", "turned"], chance.randint(1, 3)), original
        if "resized" in ways:
            factor = max(chance.uniform(0.25, 0.8), min(0.8, 128 / min(copy.size)))
            method = chance.choice([Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS])
            copy = copy.resize([round(side * factor) for side in copy.size], method, reducing_gap=2)
        if "turned" in ways:
            copy = copy.transpose(chance.choice(list(Image.Transpose)))
        if "recompressed" not in ways:
            copy.save(folder / f"{name}_{number}.png", compress_level=1)
        elif chance.random() < 0.25:
            copy.save(folder / f"{name}_{number}.webp", quality=chance.randint(50, 90), method=0)
        else:  # JPEG has no transparency, and programs put white in its place.
            flat = Image.alpha_composite(Image.new("RGBA", copy.size, "white"), copy).convert("RGB")
            flat.save(folder / f"{name}_{number}.jpg", quality=chance.randint(40, 90))


async def copies(_):
    shots, texts = await screenshots()
    # Two scroll positions of a short page can give one picture.
    distinct = {(shots / name).read_bytes(): shots / name for name in texts}
    originals = [("picture", path) for path, _ in described()] + [("screenshot", path) for path in distinct.values()]
    folder, rows = KEPT / "copies", []
    if not folder.exists():
        folder.mkdir()
        for number, (kind, path) in enumerate(originals):
            plant(path, folder, f"{kind}-{number}", random.Random(number))
    async with spawn("scoutkit-images", folder) as client:
        reply, groups = await until_read(client, directoryPath=".", duplicates=True), {}
        while True:
            groups |= dict(re.findall(r"^(\S+)\.\w+\tgroup (\d+)", reply, re.M))
            if not (cursor := re.search('cursor="(.*)"', reply)):
                break
            reply = await call_text(client, "list_images", directoryPath=".", duplicates=True, cursor=cursor[1])
    members = {}
    for name, group in groups.items():
        members.setdefault(group, set()).add(name.partition("_")[0])
    for half, label in enumerate(HALVES):
        for kind in ("picture", "screenshot"):
            own = {f"{its}-{number}" for number, (its, _) in enumerate(originals) if its == kind and number % 2 == half}
            found = [groups.get(f"{name}_{n}", "") == groups.get(f"{name}_0") for name in own for n in (1, 2)]
            mixed = [len(names) > 1 for names in members.values() if names & own]
            rows.append([label, kind, len(found), sum(found) / len(found), f"{sum(mixed)} of {len(mixed)}"])
    print_table("Planted copies", ["half", "kind", "copies", "found", "groups that join different pictures"], rows)


def plant_receipts(folder, number):
    """Two receipts that differ in one digit, in one of several sizes and formats."""
    chance = random.Random(number)
    letters, (suffix, options) = chance.choice([11, 14, 20, 32]), chance.choice(RECEIPT_FORMATS)
    total, place = f"{chance.randint(100, 999)}.{chance.randint(10, 99)}", chance.choice([0, 1, 2, 4, 5])
    other = (
        total[:place] + chance.choice([digit for digit in "0123456789" if digit != total[place]]) + total[place + 1 :]
    )
    lines = [f"Item {chance.randint(1, 99_999)}    {chance.uniform(1, 99):.2f}" for _ in range(20)]
    paper, ink = chance.randint(215, 255), chance.randint(0, 90)
    for name, amount in (("a", total), ("b", other)):
        image = Image.new("L", (letters * 30, letters * 40), paper)
        text = "\n".join([*lines, f"Total    {amount}"])
        ImageDraw.Draw(image).text((letters, letters), text, ink, ImageFont.load_default(letters))
        image.save(folder / f"{number}_{name}.{suffix}", **options)


async def receipts(scratch):
    rows = []
    for half, label in enumerate(HALVES):
        (folder := scratch / label).mkdir()
        for number in range(half, 300, 2):
            plant_receipts(folder, number)
        async with spawn("scoutkit-images", folder) as client:
            reply = await until_read(client, directoryPath=".", duplicates=True)
        rows.append([label, 150, len(set(re.findall(r"\tgroup (\d+)", reply)))])
    print_table("Receipts that differ in one digit", ["half", "pairs", "called copies"], rows)

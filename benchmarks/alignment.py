"""Alignment: how many learner utterances align. `peers` has the boundary error."""

from benchmarks.workspace import Workspace


def main() -> None:
    space = Workspace(__doc__)
    text_phone = space.ocean / "resource" / "text-phone"
    for part in ("train", "test"):
        summary = space.imported(part, space.ocean / part, "--pronunciations", text_phone).json
        print(f"speechocean762/{part}: {summary['utterances']} aligned; {summary['problems']}")


if __name__ == "__main__":
    main()

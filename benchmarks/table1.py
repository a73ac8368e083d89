"""The paper's Table 1 on public corpora, with networks small enough for two cores."""

from benchmarks.workspace import Workspace, phonoscope

SMALL = ("--layers", 3, "--units", 512, "--set", "max_epochs=3")
MODELS = {
    "dnn": ("--kind", "dnn", *SMALL),
    "lstm": ("--kind", "lstm", "--layers", 2, "--units", 128, "--set", "max_epochs=3"),
    "apm": ("--kind", "apm", *SMALL),
    "apm-unguarded": ("--kind", "apm", "--set", "replaced=0", *SMALL),
}


def main() -> None:
    space = Workspace(__doc__)
    natives = space.natives("native_training", "--native")
    text_phone = space.ocean / "resource" / "text-phone"
    space.imported("train", space.ocean / "train", "--pronunciations", text_phone)
    for name, options in MODELS.items():
        trained = phonoscope("train", name, "--corpus", natives, "--corpus", "train", *options)
        print(f"{trained.output}Trained in {trained.seconds:.0f} s", flush=True)

    models = [word for name in (*MODELS, "default") for word in ("--model", name)]
    swept = phonoscope(
        "sweep", space.learners()[0], *models, "--set", "max_frames=100000", "--json"
    )
    print(f"Swept in {swept.seconds:.0f} s\n| Features | {swept.json['ks']} | Wrong-phone test |")
    for column in swept.json["columns"]:
        cells = " | ".join(f"{dbi:.2f}" for dbi in column["dbi"])
        print(f"| {column['model']} {column['features']} | {cells} | {column['wrong_phone']} |")


if __name__ == "__main__":
    main()

import pandas as pd

from supernet.loader.draft import draft


def test_a_folder_of_exports(write):
    write("id,name,city / ann,Ann,Oslo / bob,Bo,Rome", "people.csv")
    write("from,to,date / ann,bob,2016-02-01", "replies.csv")
    write("user,genres / ann,rock;jazz / bob,pop", "taste.csv")
    write("interest,hobby / rock,music / jazz,music", "kinds.csv")
    write("entity,community / ann,1 / bob,2", "louvain.csv")
    write("source,target / ann,", "broken.csv")
    write("Remember to ask about the second wave of the survey before we publish anything.", "notes.txt")
    folder = write("", "study.toml").parent
    with pd.ExcelWriter(folder / "survey.xlsx") as book:
        pd.DataFrame({"from": ["bob"], "to": ["ann"]}).to_excel(book, sheet_name="advice", index=False)
        pd.DataFrame({"who": ["bob"], "where": ["chess"]}).to_excel(book, sheet_name="clubs", index=False)
    found = draft(folder)
    assert [(guess.kind, guess.file, guess.options) for guess in found.guesses] == [
        ("entities", "people.csv", {}),
        ("hobbies", "kinds.csv", {}),
        ("allocations", "louvain.csv", {}),
        ("edges", "replies.csv", {"explicit": False}),
        ("edges", "survey.xlsx", {"sheet": "advice", "layer": "advice"}),
        ("groups", "survey.xlsx", {"sheet": "clubs"}),
        ("interests", "taste.csv", {"split": ";"}),
    ]
    assert set(found.passed_over) == {"broken.csv", "notes.txt", "study.toml"}
    assert '"target" is empty' in found.passed_over["broken.csv"]


def test_hidden_folders_and_supernets_own_are_not_drafted(write):
    for name in (".venv/ties.csv", "out/tables/similar.csv", "out/tables/.written", "db/supernet.txt", "db/a/b.csv"):
        write("source,target / a,b", name)
    found = draft(write("source,target / a,b").parent)
    assert ([guess.file for guess in found.guesses], found.passed_over) == (["ties.csv"], {})

from support.language import write_lines

import frugalmt
from frugalmt.campaign.project import CampaignProject


def test_check_counts_duplicates_leaks_and_wrong_script(cli, task, tmp_path):
    first, second = task.read_lines("mono.kn")[:2]
    text = write_lines(tmp_path / "text", [first, first[:-1], second, task.read_lines("dev.kn")[0], "Latin", "12", ""])
    project = task.create_project(tmp_path / "project", mono_target=text)
    result = frugalmt.check(project)
    counts = result.texts["mono-target"]
    assert [counts[key] for key in ("sentences", "duplicates", "leaks", "wrong_script")] == [6, 1, 1, 1]
    words = set(" ".join(text.read_text().split()).replace(".", "").split())
    assert result.dictionary["in_target_text"] == sum(
        line.split("\t")[1] in words for line in task.read_lines("dictionary.tsv")
    )
    longer_result = frugalmt.check(project, settings={"unmt.min_steps": 50_000, "unmt.max_steps": 50_000})
    assert longer_result.expected_minutes["pretrain"] > result.expected_minutes["pretrain"] > 0
    assert "in another script" in cli("check", project).out


def test_expected_time_follows_the_probe_and_the_time_budget(project):
    settings = {"unmt.min_steps": 50_000, "unmt.max_steps": 50_000, "unmt.min_transfer": 6}
    minutes = frugalmt.check(project, settings=settings).expected_minutes
    assert minutes["pretrain_stopped"] < minutes["pretrain"] / 2
    settings = {"budget.minutes": 10, "fine_tune.monolingual_epochs": 10**6}
    minutes = frugalmt.check(project, settings=settings).expected_minutes
    assert 8.7 <= minutes["pretrain"] + minutes["round"] <= 10 and "pretrain_stopped" not in minutes


def test_add_stores_file_once_and_checks_language(cli, project, task):
    assert [len(frugalmt.add(project, mono_source=task / "mono.en").data) for _ in range(2)] == [1, 0]
    assert "should be kn" in cli("add", project, "--mono-target", task / "mono.en").err


def test_status_names_next_command(task, tmp_path, trained):
    def get_next_command(project):
        return frugalmt.status(project).next_command.split()[1]

    project = task.create_project(tmp_path / "project")
    assert get_next_command(project) == "select"
    frugalmt.select(project, words=50)
    assert get_next_command(project) == "pretrain"
    assert get_next_command(trained) == "import"
    frugalmt.add(trained, parallel=task.get_pair_paths("mono"))
    assert get_next_command(trained) == "round"


def test_blank_pairs_and_phrases_are_counted_and_decomposed_entry_matches(task, tmp_path):
    pairs = [write_lines(tmp_path / "p.en", ["one", "", "café"]), write_lines(tmp_path / "p.kn", ["ಅ", "ಆ", "ಇ"])]
    words = write_lines(tmp_path / "words.tsv", ["cafe\u0301\tಇ", "ice cream\tಈ"])
    text = write_lines(tmp_path / "text", ["caf\u00e9"])
    project = task.create_project(tmp_path / "project", parallel=pairs, dictionary=words, mono_source=text)
    assert [
        (file["kept"], file["dropped"]) for file in CampaignProject(project).data if file["role"] == "parallel"
    ] == [(2, 1)]
    counts = frugalmt.step(project, "dp-bpe").about["entries_in_text"], frugalmt.check(project).dictionary["phrases"]
    assert counts == (1, 1)

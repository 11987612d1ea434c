import stat

from tests.bitelog.commands import exported, run


def test_import_show_replace_and_remove(tmp_path):
    data, table = tmp_path / "data", tmp_path / "Study table.csv"
    assert "No imported tables" in run(data, "foods", "list")[0]
    assert not data.exists()

    table.write_text("code;name;Energy;Iron (mg)\n07;white rice;1464,4;0,2\n")
    assert "--unit energy=kJ" in run(data, "foods", "import", table, status=1)[1]
    assert not data.exists()
    out, _ = run(data, "foods", "import", table, "--unit", "energy=kj")
    assert "Imported Study table: 1 food," in out
    assert "not raw or dry: white rice (350 kcal" in out
    [stored] = (data / "foods").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (stored.parent, stored)] == [0o700, 0o600]
    shown = " ".join(run(data, "foods", "show", "Rice")[0].split())
    for fact in ("Study table 07: white rice", "energy 350 kcal", "fat not known", "Iron 0.2 mg"):
        assert fact in shown
    assert exported(data, tmp_path / "out")["nutrients"] == []

    before = stored.read_bytes()
    table.write_text("name,kcal\nrice,130\nham,many 1\n")
    run(data, "foods", "import", table, status=1)
    assert stored.read_bytes() == before
    table.write_text("name,kcal\nrice,130\nham,107\n")
    assert "Replaced" in run(data, "foods", "import", table)[0]
    assert "Study table: 2 foods" in run(data, "foods", "list")[0]

    run(data, "foods", "remove", "Study table")
    assert "no food table" in run(data, "foods", "remove", "Study table", status=1)[1]
    assert "Source: USDA FNDDS: Rice" in run(data, "foods", "show", "rice")[0]

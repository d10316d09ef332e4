from checkreader.cli import cli

cli(prog_name="checkreader")

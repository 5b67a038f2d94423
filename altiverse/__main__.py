from altiverse.app.cli import main

main()

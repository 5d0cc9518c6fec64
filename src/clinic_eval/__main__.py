from clinic_eval.cli import main

main()

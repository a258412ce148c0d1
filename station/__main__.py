from station.app.main import main

main()

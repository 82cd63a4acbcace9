def read():
    return open("data.txt").read()

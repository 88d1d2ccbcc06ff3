from pystorm import Bolt


class Split(Bolt):
    def process(self, tup):
        for word in tup.values.body.split():
            self.emit([word])


if __name__ == "__main__":
    Split().run()

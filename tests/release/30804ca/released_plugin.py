from fslib import Ranker


class Spread(Ranker):
    def score_features(self, X, y):
        return X[y == 0].mean(axis=0) ** 2

"""Networks on MFCCs for users to train: Mao et al.'s DNN, LSTM and APM, and Lee et al.'s DBN."""

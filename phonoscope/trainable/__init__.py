"""The DNN, LSTM and APM of Mao et al. (2018), on MFCCs, for users to train."""

# Asterism 0.2.0, FSC table format 2

data_fsc

loop_
_rlnSpectralIndex #1
_rlnResolution #2
_rlnAngstromResolution #3
_rlnFourierShellCorrelation #4
_rlnGoldStandardFsc #5
_rlnFourierShellCorrelationCorrected #6
_rlnFourierShellCorrelationUnmaskedMaps #7
_rlnFourierShellCorrelationMaskedMaps #8
_rlnCorrectedFourierShellCorrelationPhaseRandomizedMaskedMaps #9
     0     0.000000   999.000000     1.000000     1.000000     1.000000     1.000000     1.000000     1.000000
     1     0.031250    32.000000     0.989566     0.989566     0.989566     0.978438     0.989566     0.989112
     2     0.062500    16.000000     0.928193     0.928193     0.928193     0.910233     0.928193     0.930908
     3     0.093750    10.666667     0.844880     0.844880     0.844880     0.824887     0.844880     0.849661
     4     0.125000     8.000000     0.777441     0.777441     0.777441     0.747800     0.777441     0.367592
     5     0.156250     6.400000     0.421395     0.421395     0.421395     0.397346     0.421395    -0.034416
     6     0.187500     5.333333     0.124668     0.124668     0.124668     0.047482     0.071059    -0.061244
     7     0.218750     4.571429    -0.033352    -0.033352    -0.033352    -0.020729    -0.021652     0.011322
     8     0.250000     4.000000     0.046678     0.046678     0.046678     0.050406     0.082326     0.037393

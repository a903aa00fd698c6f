# Asterism 0.2.0, postprocess table format 1

data_general

_rlnFinalResolution                       6.400000
_rlnBfactorUsedForSharpening              -20.000000
_rlnUnfilteredMapHalf1                    whole_half1.mrc
_rlnUnfilteredMapHalf2                    whole_half2.mrc
_rlnPostprocessedMap                      sharp.mrc
_rlnParticleBoxFractionSolventMask        0.562358
_rlnMaskName                              mask.mrc
_rlnRandomiseFrom                         8.000000
_rlnPostprocessedMapMasked                sharp_masked.mrc

data_fsc

loop_
_rlnSpectralIndex #1
_rlnResolution #2
_rlnAngstromResolution #3
_rlnFourierShellCorrelationCorrected #4
_rlnFourierShellCorrelationParticleMaskFraction #5
_rlnFourierShellCorrelationUnmaskedMaps #6
_rlnFourierShellCorrelationMaskedMaps #7
_rlnCorrectedFourierShellCorrelationPhaseRandomizedMaskedMaps #8
     0     0.000000   999.000000     1.000000     1.000000     1.000000     1.000000     1.000000
     1     0.031250    32.000000     0.989566     0.962291     0.978438     0.989566     0.989112
     2     0.062500    16.000000     0.928193     0.850798     0.910233     0.928193     0.930908
     3     0.093750    10.666667     0.844880     0.725955     0.824887     0.844880     0.849661
     4     0.125000     8.000000     0.777441     0.625111     0.747800     0.777441     0.367592
     5     0.156250     6.400000     0.421395     0.270487     0.397346     0.421395    -0.034416
     6     0.187500     5.333333     0.124668     0.027268     0.047482     0.071059    -0.061244
     7     0.218750     4.571429    -0.033352    -0.011764    -0.020729    -0.021652     0.011322
     8     0.250000     4.000000     0.046678     0.028986     0.050406     0.082326     0.037393

data_guinier

loop_
_rlnResolutionSquared #1
_rlnLogAmplitudesOriginal #2
_rlnLogAmplitudesWeighted #3
_rlnLogAmplitudesSharpened #4
 0.000000e+00    -2.097604    -2.097604    -2.097604
 9.765625e-04    -2.954179    -2.956808    -2.949595
 3.906250e-03    -3.939606    -3.958581    -3.935327
 8.789062e-03    -4.671789    -4.715703    -4.668810
 1.562500e-02    -5.350239    -5.417127    -5.337934
 2.441406e-02    -5.952776    -6.214114    -6.087924
 3.515625e-02    -6.025928    -6.779147    -6.595297
 4.785156e-02    -5.937465   -99.000000   -99.000000
 6.250000e-02    -6.108029   -99.000000   -99.000000

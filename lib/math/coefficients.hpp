// Written by fit_coefficients.py. Polynomials start at the constant term.
#pragma once

#include <stdint.h>

namespace vcc::math {

template <class T>
struct Coefficients;

template <>
struct Coefficients<float> {
  // exp(x) = 1 + x P(x), within 2^-22.9
  static constexpr float exp[] = {0x1.ffffeep-1f, 0x1.fffdbcp-2f, 0x1.555d4ap-3f, 0x1.573d5ep-5f, 0x1.0eb842p-7f};
  // exp2(x) = 1 + x P(x), within 2^-22.9
  static constexpr float exp2[] = {0x1.62e424p-1f, 0x1.ebf9b4p-3f, 0x1.c6babcp-5f, 0x1.3cecd8p-7f, 0x1.5aab84p-10f};
  // expm1(x) = x + x^2 P(x), within 2^-26.1
  static constexpr float expm1[] = {0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555716p-5f, 0x1.12279ep-7f, 0x1.6b7372p-10f};
  // log(1 + x) = x + x^2 P(x), within 2^-22.4
  static constexpr float log[] = {-0x1.00006cp-1f, 0x1.5558f8p-2f, -0x1.ff697ep-3f, 0x1.97b0a6p-3f,
                                  -0x1.611fc8p-3f, 0x1.4b6534p-3f, -0x1.9d1f6p-4f};
  // log2(1 + x) = x P(x), within 2^-25.0
  static constexpr float log2[] = {0x1.715476p+0f,  -0x1.71547p-1f, 0x1.ec736ep-2f,  -0x1.715c66p-2f, 0x1.26dcfp-2f,
                                   -0x1.e96008p-3f, 0x1.b9367cp-3f, -0x1.a839c8p-3f, 0x1.02c952p-3f};
  // 2 atanh(x) = 2 x + x^3 P(x^2), within 2^-30.2
  static constexpr float atanh[] = {0x1.55557ap-1f, 0x1.995ed6p-2f, 0x1.31e08p-2f};
  // 2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2), within 2^-36.8
  static constexpr float atanh_pair[] = {0x1.999ap-2f, 0x1.245282p-2f, 0x1.dfa076p-3f};
  // sin(x) = x + x^3 P(x^2), within 2^-27.1
  static constexpr float sin[] = {-0x1.55554cp-3f, 0x1.110ed4p-7f, -0x1.9f6f2p-13f, 0x1.5da7f2p-19f};
  // tan(x) = x + x^3 P(x^2), within 2^-25.6
  static constexpr float tan[] = {0x1.5554dp-2f,  0x1.1130cap-3f, 0x1.b524aap-5f,
                                  0x1.932afcp-6f, 0x1.73412ep-9f, 0x1.392bd6p-7f};
  // asin(x) = x + x^3 P(x^2), within 2^-27.6
  static constexpr float asin[] = {0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b74p-5f, 0x1.8c4134p-6f, 0x1.5959d6p-5f};
  // atan(x) = x + x^3 P(x^2), within 2^-25.8
  static constexpr float atan[] = {-0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230ab2p-3f, 0x1.b4dffep-4f,
                                   -0x1.355464p-4f, 0x1.61f8bcp-5f, -0x1.0c262ap-6f, 0x1.7ec704p-9f};
  // tanh(x) = x P(x^2) / (1 + x^2 Q(x^2)), within 2^-21.4
  static constexpr float fast_tanh[] = {0x1.fffff4p-1f, 0x1.037912p-3f, 0x1.5bc1c8p-9f, 0x1.cb407ap-18f,
                                        -0x1.7fca56p-28f};
  static constexpr float fast_tanh_denominator[] = {0x1p+0f, 0x1.d71128p-2f, 0x1.7359e8p-6f, 0x1.910a3ap-13f};
  // log(erfc(x)) = -x + x P(x), within 2^-24.1
  static constexpr float erf_exponent[] = {-0x1.06ebbp-3f,   -0x1.45f268p-1f, -0x1.a531f8p-4f, 0x1.3da1e4p-6f,
                                           -0x1.51500ep-12f, -0x1.2d968p-10f, 0x1.636b4p-12f,  -0x1.1e1ffp-15f};
  // erf(x) = x P(x^2), by Taylor's series, within 2^-25.5 up to 1/4
  static constexpr float erf_series[] = {0x1.20dd76p+0f, -0x1.812746p-2f, 0x1.ce2f22p-4f, -0x1.b82ce4p-6f};
  // erfc(x) = exp(-x^2) (1 + P((x - 2) / (x + 2))) / (1 + 2 x), within 2^-25.2
  static constexpr float erfc[] = {0x1.1ba03ap-2f,   -0x1.7bf616p-4f, -0x1.54086ap-3f, 0x1.4ffc3ep-3f,
                                   -0x1.bc06eep-5f,  -0x1.0816b6p-7f, 0x1.1aaed8p-7f,  0x1.57aa96p-10f,
                                   -0x1.41354ep-10f, -0x1.a0924ep-12f};

  // Sums whose leading parts are short: times a quotient, they stay exact.
  static constexpr float short_ln2[] = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
  static constexpr float short_pi[] = {0x1.92p+1f, 0x1.fb4p-11f, 0x1.444p-23f, 0x1.68c234p-38f};
  // Sums of full-width parts.
  static constexpr float pi[] = {0x1.921fb4p+1f, 0x1.4442dp-23f, 0x1.846988p-47f};
  static constexpr float ln10[] = {0x1.26bb1ap+1f, 0x1.bb555p-23f};
  static constexpr float log10_e[] = {0x1.bcb7bp-2f, 0x1.526e5p-26f};
  static constexpr float two_thirds[] = {0x1.555554p-1f, 0x1.555554p-25f};
};

template <>
struct Coefficients<double> {
  // exp(x) = 1 + x P(x), within 2^-51.4
  static constexpr double exp[] = {0x1.0000000000012p+0,  0x1.ffffffffffdd9p-2,  0x1.555555554d6fcp-3,
                                   0x1.55555555a2d51p-5,  0x1.1111112ab6f49p-7,  0x1.6c16c08fba6ccp-10,
                                   0x1.a0198085a432dp-13, 0x1.a01be04a501a5p-16, 0x1.72f4546cd9985p-19,
                                   0x1.26ca7024eb9c7p-22};
  // exp2(x) = 1 + x P(x), within 2^-51.4
  static constexpr double exp2[] = {0x1.62e42fefa3a08p-1,  0x1.ebfbdff82c37ep-3,  0x1.c6b08d703f91ap-5,
                                    0x1.3b2ab6fbec68p-7,   0x1.5d87fe9964689p-10, 0x1.43091234e86b4p-13,
                                    0x1.ffcb5dd240ad1p-17, 0x1.62c1bab235434p-20, 0x1.b66da7bd0a63ap-24,
                                    0x1.e2ff2d8c3ae24p-28};
  // expm1(x) = x + x^2 P(x), within 2^-61.5
  static constexpr double expm1[] = {0x1p-1,
                                     0x1.5555555555559p-3,
                                     0x1.555555555554dp-5,
                                     0x1.111111110f654p-7,
                                     0x1.6c16c16c1ab04p-10,
                                     0x1.a01a01b003fefp-13,
                                     0x1.a01a018e0bd64p-16,
                                     0x1.71ddf80de404ep-19,
                                     0x1.27e51342b2ebap-22,
                                     0x1.af5f2f4c2bf5ap-26,
                                     0x1.1f1a2622b420cp-29};
  // 2 atanh(x) = 2 x + x^3 P(x^2), within 2^-59.5
  static constexpr double atanh[] = {0x1.5555555555592p-1, 0x1.999999997ff2bp-2, 0x1.24924941dffbep-2,
                                     0x1.c71c521586ee2p-3, 0x1.74663cabb212ep-3, 0x1.39a1ef73734ffp-3,
                                     0x1.2f03777694c1dp-3};
  // 2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2), within 2^-73.5
  static constexpr double atanh_pair[] = {0x1.9999999999996p-2, 0x1.2492492492f47p-2, 0x1.c71c71c59846p-3,
                                          0x1.745d18286831p-3,  0x1.3b13650b9ebap-3,  0x1.112065258981ap-3,
                                          0x1.de3f02eb9012cp-4, 0x1.eab8f1fb7322fp-4};
  // sin(x) = x + x^3 P(x^2), within 2^-61.4
  static constexpr double sin[] = {-0x1.5555555555555p-3,  0x1.11111111110c7p-7,  -0x1.a01a01a014bcfp-13,
                                   0x1.71de3a5291a11p-19,  -0x1.ae6454cc18a9p-26, 0x1.6123ca9f0fd26p-33,
                                   -0x1.ae42d2b825968p-41, 0x1.881e5c5edfde1p-49};
  // tan(x) = x + x^3 P(x^2), within 2^-55.8
  static constexpr double tan[] = {0x1.55555555554d2p-2,   0x1.111111111a49dp-3,   0x1.ba1ba1b2dc7a8p-5,
                                   0x1.664f49f2656aap-6,   0x1.226e0a494f05bp-7,   0x1.d6da54596e27dp-9,
                                   0x1.7d4dc6170f4c3p-10,  0x1.386c04b22ff6ep-11,  0x1.cd3f9fd76dc53p-13,
                                   0x1.28ca27e2474bcp-13,  -0x1.1812f37e20bc4p-15, 0x1.9209310b78ba2p-14,
                                   -0x1.9549b44b5790bp-15, 0x1.6bd3e4d2311ecp-16};
  // asin(x) = x + x^3 P(x^2), within 2^-55.9
  static constexpr double asin[] = {0x1.555555555539p-3,  0x1.333333336e80ep-4,  0x1.6db6db427a69fp-5,
                                    0x1.f1c72c38eea99p-6, 0x1.6e89f4418b75p-6,   0x1.1c6be18ddb13ap-6,
                                    0x1.c6fdc3ba007e1p-7, 0x1.8ec2ee683c6f3p-7,  0x1.abcfdc4f2926p-8,
                                    0x1.3ff4506000f09p-6, -0x1.09d29a3804938p-6, 0x1.056d3b6c44e8cp-5};
  // atan(x) = x + x^3 P(x^2), within 2^-57.6
  static constexpr double atan[] = {
      -0x1.5555555555526p-2, 0x1.99999999955c1p-3,  -0x1.249249237f8f3p-3,  0x1.c71c717fdbe38p-4,
      -0x1.745d11af4301cp-4, 0x1.3b1366a2ef24bp-4,  -0x1.110e516a079cfp-4,  0x1.e1bba95ad3363p-5,
      -0x1.ae5e7f1e0dafp-5,  0x1.82daff98bcf0fp-5,  -0x1.59a4637fb4998p-5,  0x1.2c2f2159f5885p-5,
      -0x1.e9fc673a842e4p-6, 0x1.683f9579af612p-6,  -0x1.c794ebd83d406p-7,  0x1.d7c037d644065p-8,
      -0x1.7a40b4bc4f33ep-9, 0x1.b4049cbced422p-11, -0x1.3f3ea390bb504p-13, 0x1.bbfabcf6d42cbp-17};
  // erf(x) = x + x P(x^2), within 2^-56.0
  static constexpr double erf[] = {0x1.06eba8214db68p-3,   -0x1.812746b0379b2p-2,  0x1.ce2f21a0408dp-4,
                                   -0x1.b82ce311ee02fp-6,  0x1.565bccf7e16c7p-8,   -0x1.c02db0146dab6p-11,
                                   0x1.f9a2b7505d7f3p-14,  -0x1.f4ca1ffed567cp-17, 0x1.b97e4115346e3p-20,
                                   -0x1.5bfe631e32c54p-23, 0x1.d6e358ff621a1p-27,  -0x1.ab1437c8a7cbcp-31};
  // erfc(x) = exp(-x^2) (1 + P((x - 4) / (x + 4))) / (1 + 2 x), within 2^-56.6
  static constexpr double erfc[] = {
      0x1.dd2c8b74febf6p-3,   -0x1.1df1ad154a28ep-3,  0x1.f7f5df66fd88ep-7,   0x1.16ecefcfa533ep-4,
      -0x1.9ddb23c3e8a54p-4,  0x1.7fee004e1349ap-4,   -0x1.0fb06dfe5e0d6p-4,  0x1.3079edf6592e4p-5,
      -0x1.0962387f6a55cp-6,  0x1.49c672965cc9p-8,    -0x1.8d4aa0574ee36p-11, -0x1.a1df353848cf7p-13,
      0x1.3be0c874c201ep-13,  -0x1.9956c5770eb38p-16, -0x1.78a21424a6792p-17, 0x1.7f0799f43dadap-18,
      0x1.4169ee8fcb0f8p-22,  -0x1.b8d840f0030bbp-21, 0x1.207180f3361ebp-24,  0x1.c1479da09549ap-24,
      -0x1.a526ce1da9216p-27, -0x1.5c02c764b1bbbp-27};
  // lgamma(x) = Stirling's formula + 1 / (12 x) + P(1 / x^2) / x^3, within 2^-68.9
  static constexpr double stirling[] = {-0x1.6c16c16c168b8p-9, 0x1.a01a019ae6518p-11,  -0x1.381375b2ff0c9p-11,
                                        0x1.b945a1435edc1p-11, -0x1.f342d4c057b35p-10, 0x1.6627405832e22p-8};
  // lgamma(1 + x) = x P(x), within 2^-56.7
  static constexpr double lgamma_near_1[] = {-0x1.2788cfc6fb619p-1, 0x1.a51a6625307d3p-1,  -0x1.9a4d55beab12fp-2,
                                             0x1.151322ac7db19p-2,  -0x1.a8b9c17bad0f3p-3, 0x1.5b40cb0ec9a1bp-3,
                                             -0x1.2703a004c4dbfp-3, 0x1.010b38f9902dp-3,   -0x1.c8081d242d348p-4,
                                             0x1.99fcc99620882p-4,  -0x1.76219b47c8e11p-4, 0x1.58f818acb519cp-4};
  // lgamma(2 + x) = x P(x), within 2^-56.2
  static constexpr double lgamma_near_2[] = {0x1.b0ee6072093cep-2,   0x1.4a34cc4a60fa6p-2,  -0x1.13e001a556ee6p-4,
                                             0x1.51322ac7dd2bcp-6,   -0x1.e404fc497b5b9p-8, 0x1.7add6dddfeedp-9,
                                             -0x1.38aaef1c3357dp-10, 0x1.0b3de14b637dp-11,  -0x1.df6613a96cd5p-13,
                                             0x1.68bd62ee7f855p-14,  0x1.e3ee59b06a361p-12, 0x1.490675537d2d4p-10};

  // Sums whose leading parts are short: times a quotient, they stay exact.
  static constexpr double short_ln2[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr double short_pi[] = {0x1.921fb5p+1, 0x1.110b46p-25, 0x1.1a62633p-53, 0x1.45c06e0e68948p-85};
  // Sums of full-width parts.
  static constexpr double pi[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106};
  static constexpr double ln10[] = {0x1.26bb1bbb55515p+1, 0x1.05ba95b58ae0bp-52};
  static constexpr double log10_e[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  static constexpr double two_thirds[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  static constexpr double log_root_two_pi[] = {0x1.d67f1c864beb4p-1, 0x1.4d252f240051p-54};
};

// The binary digits of 1 / pi, from 64 places before the point.
inline constexpr uint32_t inverse_pi_words[] = {
    0x00000000, 0x00000000, 0x517cc1b7, 0x27220a94, 0xfe13abe8, 0xfa9a6ee0, 0x6db14acc, 0x9e21c820,
    0xff28b1d5, 0xef5de2b0, 0xdb92371d, 0x2126e970, 0x03249775, 0x04e8c90e, 0x7f0ef58e, 0x5894d39f,
    0x74411afa, 0x975da242, 0x74ce3813, 0x5a2fbf20, 0x9cc8eb1c, 0xc1a99cfa, 0x4e422fc5, 0xdefc941d,
    0x8ffc4bff, 0xef02cc07, 0xf79788c5, 0xad05368f, 0xb69b3f67, 0x93e584db, 0xa7a31fb3, 0x4f2ff516,
    0xba93dd63, 0xf5f2f8bd, 0x9e839cfb, 0xc5294975, 0x35fdafd8, 0x8fc6ae84, 0x2b019823, 0x7e3db5d5};

struct LgammaZero {
  double offset[2];  // From the nearest integer, as a sum.
  double series[8];  // lgamma(zero + x) = x P(x)
};

// One in each half unit from -2 down. No double is close to a later one.
inline constexpr LgammaZero lgamma_zeros[] = {
    {{-0x1.d3fe4b007c361p-2, 0x1.541360cea0e6p-56},
     {0x1.83fe966af535fp+0, 0x1.36eebb002f55dp+2, 0x1.694a6058a7858p+0, 0x1.1718d7ca09e5bp+3, 0x1.7339fe04b2764p+2,
      0x1.8d32f682aa0bdp+4, 0x1.809f04ee6e0fap+4, 0x1.48eaa81657361p+6}},
    {{0x1.025f7af2137fap-2, -0x1.7995a4b4641ebp-56},
     {-0x1.ea12da904b18cp+0, 0x1.3267f3c265a52p+3, -0x1.4185ac30c8bf2p+4, 0x1.f504accc9f19bp+5, -0x1.8588458207eacp+7,
      0x1.4373f7cc709b3p+9, -0x1.12239bdd6c013p+11, 0x1.dba65e27421c4p+12}},
    {{-0x1.260dbc9e59af8p-3, 0x1.1d065994b0991p-58},
     {0x1.f20a65f2fac55p+2, 0x1.9d4d2977150efp+4, 0x1.c1137124d5c5bp+6, 0x1.267203d776b0ep+9, 0x1.99a6337da39ddp+11,
      0x1.293c3f78d3bdbp+14, 0x1.bb97aa0b71e45p+16, 0x1.51ea3345f5349p+19}},
    {{0x1.6e3aae0f406bdp-5, 0x1.e5753daddb926p-61},
     {-0x1.4b99d966c5647p+4, 0x1.f76deae0436bep+7, -0x1.d25359d4b2f38p+11, 0x1.e8f829f141aa5p+15,
      -0x1.116f7806d26d3p+20, 0x1.3e8f3ab9fc1f4p+24, -0x1.7dbbe062ffd9ep+28, 0x1.d2f76de7bd027p+32}},
    {{-0x1.4273c2ccac062p-5, 0x1.e307a790f3f77p-59},
     {0x1.aca5cf4921642p+4, 0x1.44415cd813f8ep+8, 0x1.559b11b2a9c7cp+12, 0x1.96d18e21aebdbp+16, 0x1.0261eb5732e4p+21,
      0x1.55e3dbf99eb3dp+25, 0x1.d14fe49c4e437p+29, 0x1.433dce282da6ep+34}},
    {{0x1.1510b222a0657p-7, 0x1.e5eab7f12cef6p-61},
     {-0x1.d224a3ef9e41fp+6, 0x1.b533c678a3956p+12, -0x1.0d3f7fee65d34p+19, 0x1.752a6f5ac2726p+25,
      -0x1.13d5d163bd3f7p+32, 0x1.a8c5c53458ca5p+38, -0x1.5068b3ed69409p+45, 0x1.0ffa575ea7fe9p+52}},
    {{-0x1.0d4afe16db219p-7, -0x1.498adcb2a729cp-61},
     {0x1.ed72e0829ae02p+6, 0x1.cecc32ec22f9bp+12, 0x1.253d8563f7264p+19, 0x1.a225df2da6e63p+25, 0x1.3e01773762671p+32,
      0x1.f7d8d5bdcb186p+38, 0x1.9a8d00c77a92cp+45, 0x1.557fd8c490b4bp+52}},
    {{0x1.6d0a6e0bf2a09p-10, -0x1.4ed62cbd31eep-64},
     {-0x1.661f6a43a5e12p+9, 0x1.f79dcb794f26fp+17, -0x1.d6e8088a19ffep+26, 0x1.ef5d308dbfc97p+35,
      -0x1.15ea6b0ab529ep+45, 0x1.44d54e9fe2397p+54, -0x1.8684e40cebb3dp+63, 0x1.df44c1d81c723p+72}},
    {{-0x1.6b25897c8ced8p-10, -0x1.f0b65b458e173p-66},
     {0x1.69de49e3af2aap+9, 0x1.fce23484cfd1p+17, 0x1.de503a3c37c4p+26, 0x1.f9c7b52558abbp+35, 0x1.1d3d50714416ap+45,
      0x1.4f21e2fb9e06p+54, 0x1.9500994cd8a9ep+63, 0x1.f3a2c23c19d79p+72}},
    {{0x1.a044a3c880185p-13, 0x1.d949a3dc02de1p-68},
     {-0x1.3abf7a5cea91bp+12, 0x1.8349a2550422dp+23, -0x1.3d91dadc98428p+35, 0x1.24f3d636f3339p+47,
      -0x1.20427df1b3492p+59, 0x1.2775e857fb69cp+71, -0x1.377e70b463c13p+83, 0x1.4f3d28edba5cdp+95}},
    {{-0x1.9fef6ff0f5be9p-13, 0x1.be919233c3eaap-67},
     {0x1.3b407aa387bd1p+12, 0x1.83e85daafbad6p+23, 0x1.3e552b5e3c226p+35, 0x1.25e42a45e905bp+47, 0x1.216a3560743eep+59,
      0x1.28e1c70ef5313p+71, 0x1.393e2bc330081p+83, 0x1.5164141f5ae6ap+95}},
    {{0x1.a01fa98c3c356p-16, 0x1.7d4add4f3562dp-72},
     {-0x1.3af76fe4c2fabp+15, 0x1.838e76caaf123p+29, -0x1.3de68b3256526p+44, 0x1.255c052530c71p+59,
      -0x1.20c2a8418126ap+74, 0x1.28139342cefp+89, -0x1.384066c322246p+104, 0x1.502bc4dad47d3p+119}},
    {{-0x1.a01459fc9f60dp-16, 0x1.30c4f8c4dea26p-70},
     {0x1.3b088fed67718p+15, 0x1.83a3893550edcp+29, 0x1.3e0078db8ada4p+44, 0x1.257bec9464251p+59, 0x1.20e9ea0755a47p+74,
      0x1.2843e1313c83bp+89, 0x1.387bd6a785478p+104, 0x1.5074e788de77p+119}},
    {{0x1.71ded0bf801bdp-19, -0x1.3a55d249679f9p-74},
     {-0x1.625edfc63db2fp+18, 0x1.ea8c150480a7ap+35, -0x1.c4b30e4bc55c1p+53, 0x1.d5fe468dbbf03p+71,
      -0x1.043d21bc24decp+90, 0x1.2c334ae535e1dp+108, -0x1.64314b431cd64p+126, 0x1.af6ed589b3a86p+144}},
    {{-0x1.71dda3ec36b6cp-19, -0x1.0ffb70d477adfp-74},
     {0x1.626120391944p+18, 0x1.ea8f32fb7f586p+35, 0x1.c4b75ee68e2bap+53, 0x1.d6043fa1ffaa5p+71, 0x1.04414411db7f4p+90,
      0x1.2c3903ec9c90cp+108, 0x1.64393744bb9bdp+126, 0x1.af79ccdc71d33p+144}},
    {{0x1.27e50808cbe75p-22, 0x1.1885afab83963p-76},
     {-0x1.baf7da5f3795dp+21, 0x1.7f3e8791fa0d2p+42, -0x1.ba18befcaaa63p+63, 0x1.1ede14765dc0cp+85,
      -0x1.8d1a9ab5a505p+106, 0x1.1e4d8c35d22ccp+128, -0x1.a8a191db109p+149, 0x1.4174f65ff868p+171}},
    {{-0x1.27e4eee649ed1p-22, -0x1.d95e15441e031p-76},
     {0x1.baf825a0c63b2p+21, 0x1.7f3ec8ae05f2ep+42, 0x1.ba192fa62a5c8p+63, 0x1.1ede75ef431bp+85, 0x1.8d1b435ece20fp+106,
      0x1.1e4e1e218c99cp+128, 0x1.a8a28e596cccep+149, 0x1.4175d0d35b3d4p+171}},
    {{0x1.ae64583932495p-26, -0x1.a55b7a31a0b4ap-81},
     {-0x1.308a7d8eadb7cp+25, 0x1.6a4938065bfd2p+49, -0x1.1f51f646980c5p+74, 0x1.005993b17e047p+99,
      -0x1.e7ee7dccf100cp+123, 0x1.e3b550a815c55p+148, -0x1.ed38daa0d4c2cp+173, 0x1.00b346bb02a7dp+199}},
    {{-0x1.ae6454c576597p-26, 0x1.90015bf1b415cp-80},
     {0x1.308a82715245p+25, 0x1.6a493dd62402ep+49, 0x1.1f51fd307a7cdp+74, 0x1.00599beaf8731p+99, 0x1.e7ee915e59f9p+123,
      0x1.e3b567ef58977p+148, 0x1.ed38f6520c29fp+173, 0x1.00b35733b93d4p+199}},
    {{0x1.1eed8f18f0438p-29, -0x1.acc3d3c978bd8p-84},
     {-0x1.c8cfbfaf2b0c8p+28, 0x1.97926203e98acp+56, -0x1.e4da54ebc6dacp+84, 0x1.447163ae314a4p+113,
      -0x1.cf2769e629665p+141, 0x1.585bdc3e1a1ep+170, -0x1.075951fd3e6e6p+199, 0x1.9b2f368a135bap+227}},
    {{-0x1.1eed8ee62acf8p-29, -0x1.e04a1e70f241cp-85},
     {0x1.c8cfc050d4f38p+28, 0x1.9792629426754p+56, 0x1.e4da55ed2869fp+84, 0x1.44716493d49d4p+113,
      0x1.cf276b7feead7p+141, 0x1.585bddabb4165p+170, 0x1.075953436fe86p+199, 0x1.9b2f38d024339p+227}},
    {{0x1.6124613d00d0bp-33, 0x1.001c54155b96cp-87},
     {-0x1.7328cbfacb4e5p+32, 0x1.0d0fa2e06b2f1p+64, -0x1.04105bec453b2p+96, 0x1.1ac9dd401f2e4p+128,
      -0x1.47ffb069fc5a3p+160, 0x1.8c49d9a550bffp+192, -0x1.ec79de0e58f55p+224, 0x1.38615a9e729aap+257}},
    {{-0x1.612461380cd08p-33, 0x1.17237e0e47fbdp-87},
     {0x1.7328cc0534b1bp+32, 0x1.0d0fa2e7f760fp+64, 0x1.04105bf7369b6p+96, 0x1.1ac9dd4ffcbb2p+128,
      0x1.47ffb080fcf49p+160, 0x1.8c49d9c6aa4a2p+192, 0x1.ec79de3eb3092p+224, 0x1.38615ac17fba5p+257}},
    {{0x1.93974a8c3cf6cp-37, -0x1.f04e88bb6e247p-91},
     {-0x1.44c3b27faa6bcp+36, 0x1.9bfff16cfee53p+71, -0x1.5c71eb305bbbap+107, 0x1.4b87e88b6aa31p+143,
      -0x1.50778e66e783p+179, 0x1.63b46f95b59ebp+215, -0x1.82c962042fed7p+251, 0x1.ad58bb7f9c093p+287}},
    {{-0x1.93974a8bd29cfp-37, 0x1.09d47384560edp-91},
     {0x1.44c3b28055944p+36, 0x1.9bfff16dd8075p+71, 0x1.5c71eb316f30cp+107, 0x1.4b87e88cc815ep+143,
      0x1.50778e68a2d38p+179, 0x1.63b46f97e8037p+215, 0x1.82c96206f962dp+251, 0x1.ad58bb8325232p+287}},
    {{0x1.ae7f3e733f622p-41, -0x1.81b8fc4e9b9acp-95},
     {-0x1.30777757fa84ap+40, 0x1.6a1bf33124eddp+79, -0x1.1f1c1dba9251p+119, 0x1.0019876a17ea6p+159,
      -0x1.e7562019511d5p+198, 0x1.e300149e44802p+238, -0x1.ec6148051096fp+278, 0x1.0033115fea2e8p+319}},
    {{-0x1.ae7f3e7337a1dp-41, 0x1.ef83d0b08e728p-95},
     {0x1.30777758057b6p+40, 0x1.6a1bf33131f8p+79, 0x1.1f1c1dbaa1d33p+119, 0x1.0019876a2a5c3p+159,
      0x1.e75620197cfcep+198, 0x1.e300149e78ae1p+238, 0x1.ec6148054ea5dp+278, 0x1.003311600f15dp+319}},
    {{0x1.ae7f3e733bc16p-45, -0x1.2e72e4d113627p-100},
     {-0x1.30777757ffa65p+44, 0x1.6a1bf3312b084p+87, -0x1.1f1c1dba99933p+131, 0x1.0019876a208c6p+175,
      -0x1.e756201965a62p+218, 0x1.e300149e5cec2p+262, -0x1.ec6148052da29p+306, 0x1.0033115ffb743p+351}},
    {{-0x1.ae7f3e733b428p-45, -0x1.25fc9dc8f8bbep-99},
     {0x1.307777580059bp+44, 0x1.6a1bf3312bddap+87, 0x1.1f1c1dba9a91p+131, 0x1.0019876a21ba3p+175,
      0x1.e756201968742p+218, 0x1.e300149e60421p+262, 0x1.ec614805319a3p+306, 0x1.0033115ffdd02p+351}}};

}  // namespace vcc::math

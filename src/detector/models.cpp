#include "detector/models.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "io/core/text.hpp"

// The figures are those of pyFAI 2026.9, with which users have calibrated their detectors.
namespace asterism::detector {
namespace {

using Models = std::vector<DetectorModel>;
using Members = decltype(DetectorModel::members);

Models modular_models() {
  return {{"pilatus",
           {172, 172},
           {{"", {}},
            {"100k", {195, 487}},
            {"200k", {407, 487}},
            {"300k", {619, 487}},
            {"300kw", {195, 1475}},
            {"900k", {619, 1475}},
            {"900kw", {195, 4439}},
            {"1m", {1043, 981}},
            {"2m", {1679, 1475}},
            {"6m", {2527, 2463}}},
           {195, 487},
           {17, 7},
           Pair{242, 244},
           true},
          {"pilatus4",
           {150, 150},
           {{"", {}},
            {"260k", {530, 513}},
            {"260kw", {255, 1033}},
            {"1m", {1080, 1033}},
            {"2m", {1630, 1553}},
            {"4m", {2180, 2073}}},
           {255, 513},
           {20, 7},
           Pair{256, 256},
           true},
          {"eiger",
           {75, 75},
           {{"", {}},
            {"500k", {514, 1030}},
            {"1m", {1065, 1030}},
            {"4m", {2167, 2070}},
            {"9m", {3269, 3110}},
            {"16m", {4371, 4150}}},
           {514, 1030},
           {37, 10},
           {},
           true},
          {"eiger2",
           {75, 75},
           {{"", {}},
            {"250k", {512, 512}},
            {"500k", {512, 1028}},
            {"1m", {1062, 1028}},
            {"1mw", {512, 2068}},
            {"2mw", {512, 4148}},
            {"4m", {2162, 2068}},
            {"9m", {3262, 3108}},
            {"16m", {4362, 4148}}},
           {512, 1028},
           {38, 12},
           Pair{513, 514},
           true},
          {"jungfrau",
           {75, 75},
           {{"1m", {1064, 1030}}, {"4m", {2164, 2068}}},
           {514, 1030},
           {36, 8},
           {},
           true},
          {"maxipix",
           {55, 55},
           {{"", {256, 256}}, {"2x2", {516, 516}}, {"5x1", {256, 1296}}},
           {256, 256},
           {4, 4}},
          {"lambda",
           {55, 55},
           {{"60k", {256, 256}},
            {"250k", {516, 516}},
            {"750k", {516, 1556}},
            {"2m", {1556, 1556}},
            {"7m5", {2596, 2596}},
            {"10m", {2596, 4676}}},
           {256, 256},
           {4, 4}}};
}

DetectorModel one_piece(std::string_view family, double micrometres, Members members,
                        int usual_binning = 1, double thrice_binned = 0,
                        Blindness blindness = Blindness::none) {
  return {.family = family,
          .micrometres = {micrometres, micrometres},
          .members = std::move(members),
          .blindness = blindness,
          .usual_binning = usual_binning,
          .thrice_binned = thrice_binned};
}

Models one_piece_models() {
  using enum Blindness;
  return {
      one_piece("adscq", 51,
                {{"4", {2304, 2304}},
                 {"210", {4096, 4096}},
                 {"270", {4168, 4168}},
                 {"315", {6144, 6144}}}),
      one_piece("apex2", 120, {{"", {1024, 1024}}}),
      one_piece("basler", 3.75, {{"", {966, 1296}}}),
      one_piece("dexela2923", 75, {{"", {3888, 3072}}}),
      one_piece("fairchild", 15, {{"", {4096, 4096}}}),
      one_piece("frelon", 50, {{"", {2048, 2048}}}, 1, 0, outside_spline),
      one_piece("hf", 150,
                {{"130k", {256, 512}},
                 {"262k", {512, 512}},
                 {"1m", {1024, 1024}},
                 {"2m", {1536, 1536}},
                 {"4m", {2048, 2048}},
                 {"9m", {3072, 3072}}}),
      one_piece("lambda9m", 55, {{"", {3868, 3227}}}),
      one_piece("mar345", 100, {{"", {3450, 3450}}}, 1, 0, outside_circle),
      one_piece("mar555", 139, {{"", {3072, 2560}}}),
      {"mythen", {8000, 50}, {{"", {1, 1280}}}},
      one_piece("perkin", 100, {{"", {4096, 4096}}}, 2),
      one_piece("pixium", 154, {{"", {1910, 2480}}}, 2),
      one_piece("raspberrypi5m", 1.4, {{"", {1944, 2592}}}),
      one_piece("raspberrypi8m", 1.12, {{"", {2464, 3280}}}),
      one_piece("raspberrypi12m", 1.55, {{"", {3040, 4056}}}),
      one_piece("rayonix", 44.2708,
                {{"lx170", {1920, 3840}},
                 {"lx255", {1920, 5760}},
                 {"mx170", {3840, 3840}},
                 {"mx425hs", {9600, 9600}},
                 {"sx85hs", {1920, 1920}}}),
      one_piece("rayonix133", 32, {{"", {4096, 4096}}}, 2, 0, outside_circle),
      one_piece("rayonixmx", 36.621, {{"225", {6144, 6144}}, {"300", {8192, 8192}}}, 2, 109.971),
      one_piece("rayonixmx", 39.0625, {{"225hs", {5760, 5760}}, {"300hs", {7680, 7680}}}, 2),
      one_piece("rayonixmx325", 39.673, {{"", {8192, 8192}}}, 2, 119.135),
      one_piece("rayonixmx340hs", 44.27085, {{"", {7680, 7680}}}, 2),
      one_piece("rayonixsx30hs", 15.625, {{"", {1920, 1920}}}),
      one_piece("rayonixsx165", 39.5, {{"", {4096, 4096}}}, 1, 118.616, outside_circle),
      one_piece("rayonixsx200", 48, {{"", {4096, 4096}}}),
      one_piece("titan", 60, {{"", {2048, 2048}}})};
}

Models uneven_models() {
  using enum Arrangement;
  using enum Blindness;
  const auto xpad = [](std::string_view family, Members members, Pair chip, Arrangement how) {
    return DetectorModel{.family = family,
                         .micrometres = {130, 130},
                         .members = std::move(members),
                         .module = chip,
                         .arrangement = how,
                         .blindness = chip_borders,
                         .border_width = 2.5};
  };
  const auto jungfrau = [](std::string_view member, Pair shape, Pair chip, Blindness blindness) {
    return DetectorModel{.family = "jungfrau",
                         .micrometres = {75, 75},
                         .members = {{member, shape}},
                         .module = chip,
                         .arrangement = wide_borders,
                         .blindness = blindness,
                         .border_width = 2};
  };
  const auto bent = [](std::string_view family, double micrometres, Pair shape, double radius) {
    return DetectorModel{.family = family,
                         .micrometres = {micrometres, micrometres},
                         .members = {{"", shape}},
                         .arrangement = cylinder,
                         .radius = radius};
  };
  return {xpad("imxpads", {{"10", {120, 80}}, {"70", {120, 560}}, {"140", {240, 560}}}, {120, 80},
               wide_borders),
          xpad("imxpads", {{"70v", {560, 120}}}, {80, 120}, wide_borders),
          xpad("xpadflat", {{"", {960, 560}}}, {120, 80}, spaced_bars),
          xpad("cirpad", {{"", {11200, 120}}}, {80, 120}, arc),
          jungfrau("", {512, 1024}, {256, 256}, none),
          jungfrau("8m", {3333, 3212}, {256, 256}, between_8m_chips),
          jungfrau("16mcor", {16448, 1030}, {514, 1030}, between_module_chips),
          bent("aarhus", 24.893, {1000, 16000}, 0.29989),
          bent("rapid", 100, {2560, 4700}, 0.12726),
          {.family = "",
           .micrometres = {30 * std::numbers::sqrt3, 60},
           .members = {{"hexdetector", {}},
                       {"pixirad1", {476, 512}},
                       {"pixirad2", {476, 1024}},
                       {"pixirad4", {476, 2048}},
                       {"pixirad8", {476, 4096}}},
           .arrangement = hexagons}};
}

std::string plain_name(const std::string& name) {
  std::string plain = io::lower_case(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return plain;
}

std::string_view without_alias(std::string_view plain) {
  static const std::map<std::string_view, std::string_view> aliases = {
      {"aca1300", "basler"},
      {"agilenttitan", "titan"},
      {"apexii", "apex2"},
      {"bruker", "apex2"},
      {"condor", "fairchild"},
      {"d5", "xpadflat"},
      {"fairchildcondor486:90", "fairchild"},
      {"hf2.4m", "hf2m"},
      {"hf9.4m", "hf9m"},
      {"jungfrau500k", "jungfrau"},
      {"lambda7.5m", "lambda7m5"},
      {"mar133", "rayonix133"},
      {"mar165", "rayonixsx165"},
      {"mar225", "rayonixmx225"},
      {"mar300", "rayonixmx300"},
      {"mar3450", "mar345"},
      {"maxipix1x1", "maxipix"},
      {"mythen1280", "mythen"},
      {"oxdtitan", "titan"},
      {"perkindetector", "perkin"},
      {"perkinelmer", "perkin"},
      {"picamhq", "raspberrypi12m"},
      {"picamv1", "raspberrypi5m"},
      {"picamv2", "raspberrypi8m"},
      {"pixium4700", "pixium"},
      {"pixium4700detector", "pixium"},
      {"quantum210", "adscq210"},
      {"quantum270", "adscq270"},
      {"quantum315", "adscq315"},
      {"quantum4", "adscq4"},
      {"rapidii", "rapid"},
      {"rayonixlx170hs", "rayonixlx170"},
      {"rayonixlx225hs", "rayonixlx255"},
      {"rayonixlx255hs", "rayonixlx255"},
      {"rayonixmx170hs", "rayonixmx170"},
      {"thaleselectronics", "pixium"},
      {"titan2kx2k", "titan"},
      {"xcirpad", "cirpad"},
      {"xpads540flat", "xpadflat"}};
  const auto found = aliases.find(plain);
  return found == aliases.end() ? plain : found->second;
}

}  // namespace

const std::vector<DetectorModel>& detector_models() {
  static const Models all = [] {
    Models models;
    for (const Models& some : {modular_models(), one_piece_models(), uneven_models()})
      models.insert(models.end(), some.begin(), some.end());
    return models;
  }();
  return all;
}

NamedDetector find_named(const std::string& name) {
  std::string plain = plain_name(name);
  const std::size_t material = plain.find("cdte");
  if (material != std::string::npos) plain.erase(material, 4);
  for (const DetectorModel& model : detector_models()) {
    for (const auto& [member, shape] : model.members) {
      if (without_alias(plain) == std::string(model.family).append(member))
        return {&model, shape, material != std::string::npos};
    }
  }
  return {};
}

const DetectorModel* find_modular(Pair shape) {
  for (const DetectorModel& model : detector_models()) {
    const bool has_gaps =
        model.gap != Pair{} && (shape[0] > model.module[0] || shape[1] > model.module[1]);
    if (has_gaps && std::ranges::count(model.members, shape, &Members::value_type::second) > 0)
      return &model;
  }
  return nullptr;
}

bool sounds_uneven(const std::string& name) {
  const std::string plain = plain_name(name);
  return std::ranges::any_of(
      std::array{"aarhus", "cirpad", "cylindrical", "hexdetector", "imxpad", "jungfrau8m",
                 "jungfrau16m", "nexus", "pixirad", "rapid", "xpad"},
      [&](std::string_view start) { return plain.starts_with(start); });
}

}  // namespace asterism::detector

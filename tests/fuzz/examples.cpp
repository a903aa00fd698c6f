#include "fuzz/examples.hpp"

#include <blosc.h>
#include <fmt/format.h>
#include <lzf.h>
#include <zlib.h>
#include <zstd.h>

#include <map>

#include "support/inputs/frame_files.hpp"
#include "support/inputs/image_files.hpp"
#include "support/inputs/plate_files.hpp"

namespace fuzz::examples {
namespace {

using support::bytes_of;

support::Stack images(int count) { return support::random_stack(5, 4, count, 0, 100); }

std::string npy_file(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\1\0", 8) + bytes_of(static_cast<std::uint16_t>(header.size())) +
         header + data;
}

}  // namespace

Files star() {
  return {R"(data_optics
loop_
_rlnOpticsGroup #1
_rlnImagePixelSize
_rlnImageSize
_rlnVoltage
_rlnSphericalAberration
_rlnAmplitudeContrast
_rlnOddZernike
_rlnEvenZernike
_rlnBeamTiltX
_rlnMagMat00
_rlnCtfDataAreCtfPremultiplied
1 2.0 64 300 2.7 0.1 [0.5,0,-2] [1, 2] 0.1 1.01 0
2 4.0 32 200 2.0 0.07 [0,0] [0] 0 1 1
data_particles
loop_
_rlnImageName
_rlnAngleRot
_rlnAngleTilt
_rlnAnglePsi
_rlnOriginXAngst
_rlnOriginYAngst
_rlnDefocusU
_rlnPhaseShift
_rlnCtfBfactor
_rlnOpticsGroup
_rlnRandomSubset
_rlnClassNumber
_rlnParticleFigureOfMerit
3@a.mrcs 10 20 30 3.0 -5.0 15000 0 50 1 1 1 0.5
"1@b c.mrcs" -40 50 60 2.0 6.0 21000 90 0 2 2 3 1
)",
          "data_\nloop_\n_rlnImageName\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n_rlnOriginX\n_"
          "rlnOriginY\n"
          "_rlnDetectorPixelSize\n_rlnMagnification\n1@a.mrcs 0 0 0 2.5 -1 5 40000\n"};
}

Files xmd() {
  return {R"(# XMIPP_STAR_1 *
data_noname
loop_
 _image
 _enabled
 _angleRot
 _angleTilt
 _anglePsi
 _shiftX
 _shiftY
 _flip
 _scale
 _weight
 _ref3d
 _ctfVoltage
 _ctfSphericalAberration
 _ctfQ0
 _ctfSamplingRate
 _ctfDefocusU
 _ctfVPPRadius
 _ctfVPPphaseshift
000001@a.stk 1 10 20 30 1.5 2 0 1 1 1 300 2.7 0.1 2 15000 0.005 1
b.spi -1 5 95 71 -2 0 1 1 0.5 2 300 2.7 0.1 2 9000 0 0
)",
          "data_one\n_image a.spi\n_angleRot 1\n_angleTilt 2\n_anglePsi 3\n"};
}

Files cs() {
  std::string fields =
      "('blob/path', '|S8'), ('blob/idx', '<u4'), ('blob/shape', '>u2', (2,)), "
      "('alignments3D/split', '|u1'), ('alignments3D/class', '<i8'), ";
  std::string record =
      std::string(">a.mrcs\0\2\0\0\0\0\x40\0\x40\1", 17) + bytes_of(std::int64_t{2});
  for (const auto& [name, values] : std::map<std::string, std::vector<double>>{
           {"alignments3D/pose", {0.1, 0.2, 2}},
           {"alignments3D/shift", {1, -2}},
           {"alignments3D_multi/pose", {0, 1, 2, 2, 1, 0}},
           {"alignments3D_multi/class_posterior", {0.7, 0.3}},
           {"alignments3D/psize_A", {2}},
           {"blob/psize_A", {1}},
           {"blob/sign", {-1}},
           {"ctf/accel_kv", {300}},
           {"ctf/cs_mm", {2.7}},
           {"ctf/amp_contrast", {0.1}},
           {"ctf/df1_A", {9000}},
           {"ctf/df2_A", {9500}},
           {"ctf/tilt_A", {10, 0}},
           {"ctf/trefoil_A", {0, 0}}}) {
    fields += fmt::format("('{}', '<f4', ({},)), ", name, values.size());
    record += bytes_of(values, support::TypeName("<f4"));
  }
  return {npy_file(
      fmt::format("{{'descr': [{}('uid', '<u8')], 'fortran_order': False, 'shape': (2,)}}", fields),
      record + "one uid." + record + "another.")};
}

Files npy() {
  const std::string six = bytes_of({1, 2, 3, 4, 5, 6}, "<f8");
  return {support::format_npy(images(2), "<u2"), support::format_npy(images(1), ">f4"),
          npy_file("{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3)}", six),
          npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (6,)}", six)};
}

Files mrc() {
  const std::vector<double> values = support::random_stack(3, 3, 3, 0, 100).values;
  return {support::mrc_bytes(3, 3, values, {.pixel_size = 2}),
          support::mrc_bytes(3, 3, values, {.mode = 1, .big_endian = true, .extended_bytes = 8}),
          support::mrc_bytes(3, 3, values, {.mode = 12})};
}

Files spider() {
  const std::vector<double> values = support::random_stack(2, 2, 2, 0, 100).values;
  return {support::spider_stack_bytes(2, values, false),
          support::spider_stack_bytes(2, values, true)};
}

Files edf() {
  return {support::format_edf(images(2), "<u2",
                              "motor_mne = ths x ;\nmotor_pos = 1.5 2 ;\nDummy = -1 ;\n"),
          support::format_edf(images(1), ">f8"),
          "{\nEDF_DataFormatVersion = 2.40 ;\n}\n{\nEDF_DataBlockID = 1.Image.Psd ;\nDim_1 = 2 ;\n"
          "Dim_2 = 1 ;\nDim_3 = 2 ;\nDataType = UnsignedByte ;\nCompression = None ;\n}\nabcd"};
}

Files cbf() {
  return {support::format_cbf(
              images(1), "# ths 0.1 deg\r\n# Detector: PILATUS\r\n# Count_cutoff 90 counts\r\n"),
          support::format_cbf(support::random_stack(5, 4, 1, -100, 100, 1e6))};
}

Files fit2d_mask() { return {support::format_fit2d_mask(support::random_stack(35, 3, 1, 0, 1))}; }

Files smv() {
  return {
      support::format_smv(images(1), "<u2", "RAXIS_COMPRESSION_RATIO=8;\nSATURATED_VALUE=90;\n"),
      support::format_smv(images(1), ">i4")};
}

Files mar345() {
  const support::Stack frame = support::random_stack(5, 4, 1, 0, 100, 900);
  return {support::format_mar345(frame, 1, false), support::format_mar345(frame, 2, true)};
}

Files bruker() {
  const support::Stack frame = support::random_stack(5, 4, 1, 0, 100, 900);
  return {support::format_bruker(frame, 86), support::format_bruker(images(1), 100),
          support::format_bruker(frame, 100)};
}

Files bzip2() {
  const std::string file = edf().front();
  return {support::compress_bzip2(file.substr(0, 100)) + support::compress_bzip2(file.substr(100))};
}

Files poni() {
  const std::string place =
      "Distance: 0.1\nPoni1: 0.02\nPoni2: 0.03\nRot1: 0.01\nRot2: 0\nRot3: -1\nWavelength: 1e-10\n";
  return {"PixelSize1: 1e-4\nPixelSize2: 2e-4\nSplineFile: None\n" + place,
          "poni_version: 3\nDetector: Pilatus100k\nDetector_config: {\"pixel1\": 1e-4, \"pixel2\": "
          "1e-4, \"max_shape\": [195, 487], \"orientation\": 2, \"sensor\": {\"material\": \"Si\", "
          "\"thickness\": 4e-4}}\nParallax: True\n" +
              place};
}

Files xtekct() {
  const std::string common =
      "[XTekCT]\r\nName=a\r\nSrcToObject=4\r\nSrcToDetector=40,5\r\nDetectorPixelsX="
      "64\r\nDetectorPixelsY=24\r\n"
      "DetectorPixelSizeX=0.2\r\nDetectorPixelSizeY=0.2\r\nWhiteLevel=60000\r\nProjections="
      "12\r\nAngularStep=-30\r\n";
  return {common + "CentreOfRotationTop=0.1\r\nCoefX2=1\r\nUnits=mm\r\n[Xrays]\r\nName=b\r\n",
          common +
              "ObjectRoll=1\nObjectOffsetX=2\nVoxelsX=8\nVoxelsY=8\nVoxelsZ=8\nVoxelSizeX="
              "1\nVoxelSizeY=1\nVoxelSizeZ=1\n"};
}

Files numbers() { return {"\uFEFFangle\r\n0\r\n1.5 # a remark\r\n", "[1, 2e3; -4]\n'5' 6\n"}; }

Files lz4() {
  const support::Stack frame = support::random_stack(21, 7, 1, 0, 3);
  return {'\6' + support::compress_frame(frame, {"<u4", true, 256}),
          '\5' + support::compress_frame(frame, {"<u2", true, 8192}),
          '\2' + support::compress_frame(frame, {"<u4", false, 200})};
}

const std::vector<std::vector<asterism::io::ChunkFilter>>& pipelines() {
  using F = asterism::io::ChunkFilter;
  static const std::vector<std::vector<F>> all = {{{F::shuffle, {4}}, {F::gzip}},
                                                  {{F::bitshuffle, {0, 4, 4, 16}}, {F::lzf}},
                                                  {{F::zstd}},
                                                  {{F::blosc}},
                                                  {{F::bzip2}},
                                                  {{F::bitshuffle, {0, 4, 4, 0, F::with_zstd}}},
                                                  {{F::fletcher32}}};
  return all;
}

Files chunks() {
  const std::string raw = bytes_of(support::random_stack(21, 7, 1, 0, 3).values, "<u4");
  const auto packed = [&](auto compress) {
    std::string room(2 * raw.size(), '\0');
    room.resize(static_cast<std::size_t>(compress(room.data(), room.size())));
    return room;
  };
  const auto zstd = [&](std::size_t bytes) {
    return packed([&](char* out, std::size_t most) {
      return ZSTD_compress(out, most, raw.data(), bytes, 1);
    });
  };
  const auto big_endian = [](std::size_t number) {
    return bytes_of({static_cast<double>(number)}, ">u4");
  };
  constexpr std::size_t in_block = chunk_bytes / 32 * 32;
  return {'\0' + packed([&](char* out, uLongf most) {
            compress(reinterpret_cast<Bytef*>(out), &most,
                     reinterpret_cast<const Bytef*>(raw.data()), raw.size());
            return most;
          }),
          '\1' + packed([&](char* out, std::size_t most) {
            return lzf_compress(raw.data(), chunk_bytes, out, static_cast<unsigned>(most));
          }),
          '\2' + zstd(raw.size()),
          '\3' + packed([&](char* out, std::size_t most) {
            return blosc_compress_ctx(5, 1, 4, raw.size(), raw.data(), out, most, "blosclz", 0, 1);
          }),
          '\4' + support::compress_bzip2(raw),
          '\5' + big_endian(0) + big_endian(chunk_bytes) + big_endian(8192) +
              big_endian(zstd(in_block).size()) + zstd(in_block) + raw.substr(in_block),
          '\6' + std::string(chunk_bytes + 4, '\0')};
}

}  // namespace fuzz::examples

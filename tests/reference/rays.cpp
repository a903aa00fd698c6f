#include "reference/rays.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

Point moved(const Point& from, double times, const Point& step) {
  return {from[0] + times * step[0], from[1] + times * step[1], from[2] + times * step[2]};
}

double scalar_product(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Stack zeros(int width, int height, int pages) {
  return {width, height, std::vector<double>(static_cast<std::size_t>(width * height * pages))};
}

/// Calls `visit(index of the pixel, a point of its ray, its direction)`.
template <class Visit>
void for_rays(const Rays& rays, Visit visit) {
  std::size_t pixel = 0;
  for (int view = 0; view < std::ssize(rays.views); ++view) {
    for (int row = 0; row < rays.rows; ++row) {
      for (int column = 0; column < rays.columns; ++column) {
        const auto [point, direction] = rays.ray(view, row, column);
        visit(pixel++, point, direction);
      }
    }
  }
}

/// Calls `visit(x, y and z of a voxel, its weight)`.
template <class Visit>
void trace(const Voxels& voxels, Point point, Point direction, Visit visit) {
  const double length = std::sqrt(scalar_product(direction, direction));
  std::size_t main = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    point[i] = (point[i] - voxels.centre[i]) / voxels.side[i] + (voxels.size[i] - 1) / 2.0;
    direction[i] /= voxels.side[i];
    if (std::abs(direction[i]) > std::abs(direction[main])) main = i;
  }
  for (int plane = 0; plane < voxels.size[main]; ++plane) {
    const Point place = moved(point, (plane - point[main]) / direction[main], direction);
    for (std::size_t corner = 0; corner < 4; ++corner) {
      std::array<int, 3> voxel{};
      voxel[main] = plane;
      double weight = length / std::abs(direction[main]);
      for (std::size_t n = 0; n < 2; ++n) {
        const std::size_t axis = (main + 1 + n) % 3;
        voxel[axis] =
            static_cast<int>(std::floor(place[axis])) + static_cast<int>(corner >> n & 1U);
        weight *= voxel[axis] >= 0 && voxel[axis] < voxels.size[axis]
                      ? 1 - std::abs(place[axis] - voxel[axis])
                      : 0;
      }
      if (weight > 0) visit(voxel, weight);
    }
  }
}

}  // namespace

Rays Rays::circle(Shape shape, int columns, int rows, const ViewVectors& first,
                  const std::vector<double>& degrees) {
  Rays rays{shape, columns, rows, {}};
  for (const double angle : degrees) {
    const double cosine = std::cos(angle * std::acos(-1.0) / 180);
    const double sine = std::sin(angle * std::acos(-1.0) / 180);
    for (Point& p : rays.views.emplace_back(first))
      p = {p[0] * cosine - p[1] * sine, p[0] * sine + p[1] * cosine, p[2]};
  }
  return rays;
}

std::array<Point, 2> Rays::ray(int view, int row, int column) const {
  const auto& [source, middle, u, v] = views[static_cast<std::size_t>(view)];
  const double up = row - (rows - 1) / 2.0;
  const Point pixel = moved(moved(middle, column - (columns - 1) / 2.0, u), up, v);
  if (shape == Shape::parallel) return {pixel, source};
  return {pixel, moved(pixel, -1, moved(source, shape == Shape::fan ? up : 0, v))};
}

Stack project_spheres(const std::vector<Sphere>& spheres, const Rays& rays) {
  Stack views = zeros(rays.columns, rays.rows, static_cast<int>(rays.views.size()));
  for_rays(rays, [&](std::size_t pixel, const Point& point, const Point& direction) {
    for (const auto& [centre, radius, attenuation] : spheres) {
      const Point offset = moved(centre, -1, point);
      const Point miss =
          moved(offset, -scalar_product(offset, direction) / scalar_product(direction, direction),
                direction);
      views.values[pixel] +=
          2 * attenuation * std::sqrt(std::max(radius * radius - scalar_product(miss, miss), 0.0));
    }
  });
  return views;
}

Stack sample_spheres(const std::vector<Sphere>& spheres, const Voxels& voxels) {
  const auto [nx, ny, nz] = voxels.size;
  Stack volume = zeros(nx, ny, nz);
  for (int n = 0; n < nx * ny * nz; ++n) {
    const std::array index = {n % nx, n / nx % ny, n / nx / ny};
    Point place = voxels.centre;
    for (std::size_t i = 0; i < 3; ++i)
      place[i] += (index[i] - (voxels.size[i] - 1) / 2.0) * voxels.side[i];
    for (const auto& [centre, radius, attenuation] : spheres) {
      const Point offset = moved(place, -1, centre);
      volume(index[2], index[1], index[0]) +=
          attenuation * std::clamp(0.5 + (radius - std::sqrt(scalar_product(offset, offset))) /
                                             std::abs(voxels.side[0]),
                                   0.0, 1.0);
    }
  }
  return volume;
}

Stack joseph(const Stack& values, const Voxels& voxels, const Rays& rays, bool is_transposed) {
  Stack result = is_transposed
                     ? zeros(voxels.size[0], voxels.size[1], voxels.size[2])
                     : zeros(rays.columns, rays.rows, static_cast<int>(rays.views.size()));
  for_rays(rays, [&](std::size_t pixel, const Point& point, const Point& direction) {
    trace(voxels, point, direction, [&](const std::array<int, 3>& at, double weight) {
      if (is_transposed) {
        result(at[2], at[1], at[0]) += weight * values.values[pixel];
      } else {
        result.values[pixel] += weight * values(at[2], at[1], at[0]);
      }
    });
  });
  return result;
}

}  // namespace reference

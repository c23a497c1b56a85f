<!-- local_neo4j.py fetches jars with this, and gives `artifact` and `release`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphmodel</groupId>
  <artifactId>local-neo4j</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>${artifact}</artifactId>
      <version>${release}</version>
      <exclusions>
        <!-- It only reads Parquet, and Maven could not fetch the version that 2026.10 names. -->
        <exclusion>
          <groupId>blue.strategic.parquet</groupId>
          <artifactId>parquet-floor</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>

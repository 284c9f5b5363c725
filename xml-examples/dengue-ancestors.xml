<?xml version="1.0" encoding="UTF-8"?>
<!-- Ancestral sequences and substitution counts, with a linear skyline and an exponential relaxed clock. -->
<!--
  What were the first 24 bases of the common ancestor, and how often has each of them changed? The column rootSequence
  holds the bases, and c_changes[1] to c_changes[24] the counts. Each node of the trees has its own bases.

  The data are the first 600 sites of the envelope gene of 8 dengue-4 viruses, sampled from 1956 to 1994. Source:
  Lanciotti, Gubler and Trent (1997), Molecular evolution and phylogeny of dengue-4 viruses, Journal of General
  Virology 78:2279, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="D4Brazi82"><date value="1982" direction="forwards" units="years"/></taxon>
    <taxon id="D4ElSal94"><date value="1994" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon76"><date value="1976" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip56"><date value="1956" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4SLanka78"><date value="1978" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai63"><date value="1963" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai84"><date value="1984" direction="forwards" units="years"/></taxon>
  </taxa>

  <alignment id="alignment" dataType="nucleotide">
    <sequence>
      <taxon idref="D4Brazi82"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCATGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4ElSal94"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATAGCCCAGGGAAAACCAACCTTGGATTTTGAATTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGGAATGGCTGTGGCTTGCTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGATACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGATCTGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Indon76"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTAAAAGAGGAACAAGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip56"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATTTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTAGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip84"/>
      ATGCGATGCGTAGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACTTAGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGCCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTCTCATGCTCGGGAAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATATACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCATGGAGTGACAGCCACGATAACCCCTAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTTGATTGTGAACCCAGGTCCGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4SLanka78"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCCTGTCTCAAAGAGGAACAGGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCCTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTAGTCCGAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTGACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai63"/>
      ATGCGATGCGTAGGAGTGGGGAACAGGGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCTCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCGACAAGATGTCCAACGCAAGGAGAGCCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTACTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTGGTTCGAATTGAGAACCTTGAATACACAGTGGTTGTGACAGTCCACAACGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACTCCCAGGTCACCATCGGTAGAAGTCAAATTACCGGATTATGGAGAATTAACGCTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai84"/>
      ATGCGATGCGTAGGAGTAGGGAACAGAGACTTTGTAGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCCTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTACCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAACGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACGGGCAACTTAGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCTGTAGGAAATGATACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTAACACTTGATTGTGAACCTAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
  </alignment>
  <!-- Sites that are reconstructed must not be merged. -->
  <patterns id="firstSites" from="1" to="24" strip="false" unique="false"><alignment idref="alignment"/></patterns>
  <patterns id="patterns" from="25" strip="false"><alignment idref="alignment"/></patterns>

  <!-- This population only makes the starting tree. -->
  <constantSize id="initial" units="years">
    <populationSize><parameter id="initial.popSize" value="30.0" lower="0.0"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
    <taxa idref="taxa"/>
    <constantSize idref="initial"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>

  <!-- The size changes linearly within each of two groups of coalescences. -->
  <generalizedSkyLineLikelihood id="skyline" linear="true">
    <populationSizes><parameter id="popSize" dimension="3" value="30.0" lower="0.0"/></populationSizes>
    <groupSizes><parameter id="groupSize" dimension="2"/></groupSizes>
    <populationTree><treeModel idref="tree"/></populationTree>
  </generalizedSkyLineLikelihood>

  <discretizedBranchRates id="clock">
    <treeModel idref="tree"/>
    <distribution>
      <exponentialDistributionModel>
        <mean><parameter id="uced.mean" value="0.001" lower="0.0"/></mean>
      </exponentialDistributionModel>
    </distribution>
    <rateCategories><parameter id="rateCategories"/></rateCategories>
  </discretizedBranchRates>
  <rateStatistic id="meanRate" name="meanRate" mode="mean" internal="true" external="true">
    <treeModel idref="tree"/>
    <discretizedBranchRates idref="clock"/>
  </rateStatistic>

  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.31 0.21 0.27 0.21"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="10.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <discretizedBranchRates idref="clock"/>
  </treeDataLikelihood>
  <markovJumpsTreeLikelihood id="window" stateTagName="states" useUniformization="true">
    <patterns idref="firstSites"/>
    <treeModel idref="tree"/>
    <siteModel idref="sites"/>
    <discretizedBranchRates idref="clock"/>
    <!-- A 1 in row i and column j counts the changes from base i to base j. -->
    <parameter id="changes" value="0 1 1 1  1 0 1 1  1 1 0 1  1 1 1 0"/>
  </markovJumpsTreeLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="uced.mean"/></scaleOperator>
    <swapOperator size="1" weight="4" autoOptimize="false"><parameter idref="rateCategories"/></swapOperator>
    <uniformIntegerOperator weight="12"><parameter idref="rateCategories"/></uniformIntegerOperator>
    <scaleOperator scaleFactor="0.75" weight="9"><parameter idref="popSize"/></scaleOperator>
    <deltaExchange delta="1" integer="true" weight="6" autoOptimize="false"><parameter idref="groupSize"/></deltaExchange>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="uced.mean"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="300000" autoOptimize="true" operatorAnalysis="dengue-ancestors.ops">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="2.0" sigma="1.0" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <logNormalPrior mu="-7.0" sigma="0.2" offset="0.0"><parameter idref="uced.mean"/></logNormalPrior>
        <logNormalPrior mu="3.3" sigma="0.5" offset="0.0"><parameter idref="popSize"/></logNormalPrior>
        <generalizedSkyLineLikelihood idref="skyline"/>
        <discretizedBranchRates idref="clock"/>
      </prior>
      <likelihood id="likelihood">
        <treeDataLikelihood idref="treeLikelihood"/>
        <markovJumpsTreeLikelihood idref="window"/>
      </likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="30000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="dengue-ancestors.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="popSize"/>
      <parameter idref="groupSize"/>
      <parameter idref="uced.mean"/>
      <rateStatistic idref="meanRate"/>
      <parameter idref="kappa"/>
      <generalizedSkyLineLikelihood idref="skyline"/>
      <ancestralTrait name="rootSequence" traitName="states">
        <treeModel idref="tree"/>
        <markovJumpsTreeLikelihood idref="window"/>
      </ancestralTrait>
      <markovJumpsTreeLikelihood idref="window"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="dengue-ancestors.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><discretizedBranchRates idref="clock"/></trait>
      <trait name="states" tag="sequence"><markovJumpsTreeLikelihood idref="window"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
